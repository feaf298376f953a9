! Upwind advection on a periodic assumed-shape grid, copied back every step.
include '../harness.f90'

module transport
  use iso_fortran_env, only: real64
  implicit none
contains
  subroutine kernel(q, work, cx, cy, steps)
    real(real64), intent(inout) :: q(:, :), work(:, :)
    real(real64), intent(in) :: cx, cy
    integer, intent(in) :: steps
    integer :: nx, ny, i, j, step, west, south
    nx = size(q, 1)
    ny = size(q, 2)
    do step = 1, steps
      do j = 1, ny
        south = mod(j - 2 + ny, ny) + 1
        do i = 1, nx
          west = mod(i - 2 + nx, nx) + 1
          work(i, j) = q(i, j) - cx * (q(i, j) - q(west, j)) - cy * (q(i, j) - q(i, south))
        end do
      end do
      q = work
    end do
  end subroutine
end module

program main
  use transport
  use harness
  implicit none
  real(real64), allocatable :: q(:, :), work(:, :)
  real(real64) :: t
  allocate (q(opaque(1200), opaque(1000)))
  call fill(q)
  work = q
  t = now()
  !dir$ noinline
  call kernel(q, work, 0.3_real64, 0.2_real64, opaque(60))
  t = now() - t
  call report(t, q)
end program
