! A routine with an automatic array gets sections, and scalars by reference.
! REQUIRES: flang
! RUN: %compare %s -ffp-contract=off -mllvm -inline-threshold=-100000

module lines
contains
  subroutine sweep(x, c)
    real(8) :: x(:), c(3), t(size(x))
    t(1) = x(1)
    do i = 2, size(x)
      t(i) = c(1) * x(i) + c(2) * t(i - 1)
    end do
    do i = 1, size(x)
      x(i) = c(3) * t(size(x) + 1 - i)
    end do
  end subroutine

  subroutine total(a, n, j)
    real(8) :: a(n, n)
    do i = 2, n
      a(i, j) = a(i, j) + a(i - 1, j) / 3
    end do
  end subroutine

  subroutine columns(a, c, n)
    real(8) :: a(n, n), c(3)
    ! OPTIMIZED
    do j = 1, n
      call sweep(a(:, j), c)
    end do
  end subroutine

  subroutine rows(a, c, n)
    real(8) :: a(n, n), c(3)
    ! OPTIMIZED
    do j = 1, n
      call sweep(a(j, :), c)
    end do
  end subroutine

  subroutine totals(a, n)
    real(8) :: a(n, n)
    ! OPTIMIZED
    do j = 1, n
      call total(a, n, j)
    end do
  end subroutine
end module

program main
  use lines
  real(8), allocatable :: a(:, :)
  real(8) :: c(3)
  do n = 1, 40, 3
    a = reshape([(1d0 / i, i = 1, n * n)], [n, n])
    c = [0.3d0, 0.6d0, 0.9d0] + n / 100d0
    call columns(a, c, n)
    call rows(a, c, n)
    call totals(a, n)
    print '(*(z17))', a
  end do
end program
