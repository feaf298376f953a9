! Modified Gram-Schmidt QR with array sections and dot_product.
include '../harness.f90'

module qr
  use iso_fortran_env, only: real64
  implicit none
contains
  subroutine kernel(a, r)
    real(real64), intent(inout) :: a(:, :), r(:, :)
    integer :: j, k
    do k = 1, size(a, 2)
      r(k, k) = sqrt(dot_product(a(:, k), a(:, k)))
      a(:, k) = a(:, k) / r(k, k)
      do j = k + 1, size(a, 2)
        r(k, j) = dot_product(a(:, k), a(:, j))
        a(:, j) = a(:, j) - r(k, j) * a(:, k)
      end do
    end do
  end subroutine
end module

program main
  use qr
  use harness
  implicit none
  real(real64), allocatable :: a(:, :), r(:, :)
  real(real64) :: t
  integer :: n
  n = opaque(700)
  allocate (a(opaque(900), n), r(n, n))
  call fill(a)
  r = 0
  t = now()
  !dir$ noinline
  call kernel(a, r)
  t = now() - t
  call report(t, a)
end program
