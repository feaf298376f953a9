! Textbook dot-product Cholesky factorisation of an assumed-shape array, lower triangle in place.
include '../harness.f90'

module factor
  use iso_fortran_env, only: real64
  implicit none
contains
  subroutine kernel(a)
    !dir$ noinline
    real(real64), intent(inout) :: a(:, :)
    real(real64) :: s
    integer :: n, i, j, k
    n = size(a, 1)
    do j = 1, n
      a(j, j) = sqrt(a(j, j) - sum(a(j, 1:j - 1)**2))
      do i = j + 1, n
        s = a(i, j)
        do k = 1, j - 1
          s = s - a(i, k) * a(j, k)
        end do
        a(i, j) = s / a(j, j)
      end do
    end do
  end subroutine
end module

program main
  use factor
  use harness
  implicit none
  real(real64), allocatable :: a(:, :)
  real(real64) :: t
  integer :: n, i, j
  n = opaque(1300)
  allocate (a(n, n))
  do j = 1, n
    do i = j, n
      a(i, j) = unit_random()
      a(j, i) = a(i, j)
    end do
    a(j, j) = a(j, j) + n
  end do
  t = now()
  !dir$ noinline
  call kernel(a)
  t = now() - t
  call report(t, a)
end program
