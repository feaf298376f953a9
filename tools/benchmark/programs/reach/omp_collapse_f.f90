! FLAGS: -fopenmp
! A batched filter along the last axis, already parallel with "omp parallel do collapse(2)".
include '../harness.f90'

module work
  use iso_fortran_env, only: real64
  implicit none
contains
  subroutine kernel(nx, ny, nz, op, u, v)
    !dir$ noinline
    integer, intent(in) :: nx, ny, nz
    real(real64), intent(in) :: op(nz, nz), u(nx, ny, nz)
    real(real64), intent(out) :: v(nx, ny, nz)
    integer :: i, j, k, l
    real(real64) :: s
    !$omp parallel do collapse(2) private(s)
    do k = 1, nz
      do j = 1, ny
        do i = 1, nx
          s = 0
          do l = 1, nz
            s = s + op(l, k) * u(i, j, l)
          end do
          v(i, j, k) = s
        end do
      end do
    end do
  end subroutine
end module

program main
  use work
  use harness
  implicit none
  real(real64), allocatable :: op(:, :), u(:, :, :), v(:, :, :)
  real(real64) :: t
  integer :: nx, ny, nz, i, j, k
  nx = opaque(150); ny = opaque(130); nz = opaque(140)
  allocate (op(nz, nz), u(nx, ny, nz), v(nx, ny, nz))
  do k = 1, nz
    do j = 1, nz
      op(j, k) = unit_random()
    end do
    do j = 1, ny
      do i = 1, nx
        u(i, j, k) = unit_random()
      end do
    end do
  end do
  v = 0
  t = now()
  !dir$ noinline
  call kernel(nx, ny, nz, op, u, v)
  t = now() - t
  call report(t, reshape(v, [nx, ny * nz]))
end program
