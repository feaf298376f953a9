! Explicit shapes, and descriptors with and without unit strides.
! REQUIRES: flang
! RUN: %compare %s -ffp-contract=off --with=force --with=

program kernels
  implicit none
  integer, parameter :: sizes(5) = [0, 1, 7, 33, 250]
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: round, n, i

  do round = 1, size(sizes)
    n = sizes(round)
    a = reshape([(1d0 / i, i = 1, n * n)], [n, n])
    b = a + 0.1d0
    c = b * 3
    call explicit(n, a, b, c)
    call assumed(a, b, c)
    call assumed(a(::2, :), b, c(::2, :))
    print *, iparity(transfer(c, [0_8]))
  end do

contains

  subroutine explicit(n, a, b, c)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n, n), b(n, n)
    real(8), intent(inout) :: c(n, n)
    integer :: i, j, k
    ! OPTIMIZED: register-tiled
    do i = 1, n
      do j = 1, n
        do k = 1, n
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine assumed(a, b, c)
    real(8), intent(in) :: a(:, :), b(:, :)
    real(8), intent(inout) :: c(:, :)
    integer :: i, j, k
    ! OPTIMIZED: register-tiled
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        do i = 1, size(c, 1)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

end program
