! Empirical variogram of a field for every lag, in an array with lower bounds 0.
include '../harness.f90'

module geostatistics
  use iso_fortran_env, only: real64
  implicit none
contains
  subroutine kernel(z, variance)
    real(real64), intent(in) :: z(:, :)
    real(real64), intent(out) :: variance(0:, 0:)
    real(real64) :: total
    integer :: nx, ny, i, j, di, dj
    nx = size(z, 1)
    ny = size(z, 2)
    do dj = 0, ubound(variance, 2)
      do di = 0, ubound(variance, 1)
        total = 0
        do j = 1, ny - dj
          do i = 1, nx - di
            total = total + (z(i + di, j + dj) - z(i, j))**2
          end do
        end do
        variance(di, dj) = total / (2 * (nx - di) * (ny - dj))
      end do
    end do
  end subroutine
end module

program main
  use geostatistics
  use harness
  implicit none
  real(real64), allocatable :: z(:, :), variance(:, :)
  real(real64) :: t
  allocate (z(opaque(600), opaque(500)), variance(opaque(32), opaque(32)))
  call fill(z)
  call fill(variance)
  t = now()
  !dir$ noinline
  call kernel(z, variance)
  t = now() - t
  call report(t, variance)
end program
