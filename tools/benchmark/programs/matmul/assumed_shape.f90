! Matmul on assumed-shape arrays.
include '../harness.f90'

module products
  use iso_fortran_env, only: real64
  implicit none
contains
  subroutine kernel(a, b, c)
    real(real64), intent(in) :: a(:, :), b(:, :)
    real(real64), intent(out) :: c(:, :)
    integer :: i, j, k
    do j = 1, size(b, 2)
      do i = 1, size(a, 1)
        c(i, j) = 0
        do k = 1, size(a, 2)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine
end module

program main
  use products
  use harness
  implicit none
  real(real64), allocatable :: a(:, :), b(:, :), c(:, :)
  real(real64) :: t
  integer :: n
  n = opaque(850)
  allocate (a(n, n), b(n, n), c(n, n))
  call fill(b)
  call fill(a)
  call fill(c)
  t = now()
  !dir$ noinline
  call kernel(a, b, c)
  t = now() - t
  call report(t, c)
end program
