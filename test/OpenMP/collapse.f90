! flang takes collapsed loops apart in another way, and has calls of its own.
! REQUIRES: openmp, flang
! RUN: mkdir -p %t.modules
! RUN: %compare %s -fopenmp --threads=3 \
! RUN:   -ffp-contract=off -module-dir %t.modules --with=force

subroutine filter(nx, ny, nz, op, u, v)
  integer :: nx, ny, nz, i, j, k, l
  real(8) :: op(nz, nz), u(nx, ny, nz), v(nx, ny, nz), s
  ! OPTIMIZED
  !$omp parallel do collapse(3) private(s)
  do k = 1, nz
    do j = 2, ny
      do i = 1, nx
        s = 0
        do l = 1, nz
          s = s + op(l, k) * u(i, j - 1, l)
        end do
        v(i, j, k) = s
      end do
    end do
  end do
end subroutine

subroutine dealt(m, n, a, b, c, last)
  integer :: m, n, i, j, k
  real(8) :: a(m, n), b(n, n), c(m, n), last
  ! OPTIMIZED
  !$omp parallel do collapse(2) schedule(dynamic, 5) lastprivate(last)
  do j = 1, n
    do i = 1, m
      do k = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
      last = c(i, j)
    end do
  end do
end subroutine

! The strides of assumed shapes are in bytes.
module shapes
contains
  subroutine assumed(x, y, z)
    real(8) :: x(:, :), y(:, :), z(:, :)
    integer :: i, j, k
    ! OPTIMIZED
    !$omp parallel do collapse(2)
    do j = 1, size(z, 2)
      do i = 1, size(z, 1)
        do k = 1, size(x, 2)
          z(i, j) = z(i, j) + x(i, k) * y(k, j)
        end do
      end do
    end do
  end subroutine
end module

program main
  use shapes
  integer :: n, i
  real(8), allocatable :: a(:), b(:), c(:), z(:, :)
  real(8) :: last
  do n = 1, 41, 5
    a = [(1d0 / (3 + mod(i, 17)), i = 1, n**3 + n**2)]
    b = a(size(a):1:-1)
    c = a
    !dir$ noinline
    call filter(n + 1, n, n, a, b, c)
    !dir$ noinline
    call dealt(n + 1, n, a, b, c, last)
    z = reshape(c, [n + 1, n])
    !dir$ noinline
    call assumed(reshape(a, [n + 1, n]), reshape(b, [n, n]), z)
    print '(z17)', sum(z)
    print '(2z17)', sum([(c(i) * i, i = 1, size(c))]), last
  end do
end program
