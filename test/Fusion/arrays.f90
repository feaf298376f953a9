! The temporaries of array syntax go, with the runtime's assignment.
! REQUIRES: flang
! RUN: mkdir -p %t.modules
! RUN: %compare %s -ffp-contract=off -module-dir %t.modules --with=force --with='force verify'
module kernels
  implicit none
  type :: state
    real(8), allocatable :: a(:, :)
  end type
contains
  pure function slope(a) result(d)
    real(8), intent(in) :: a(:, :)
    real(8) :: d(size(a, 1), size(a, 2))
    integer :: n
    n = size(a, 1)
    d = 0
    d(2:n - 1, :) = a(3:n, :) - a(1:n - 2, :)
  end function

  subroutine assigned(old, new)
    type(state), intent(in) :: old
    type(state), intent(inout) :: new
    ! OPTIMIZED: inlined
    new%a = old%a - slope(old%a * old%a) / 3
  end subroutine

  subroutine circular(u, v)
    real(8), contiguous :: u(:, :), v(:, :)
    ! OPTIMIZED: inlined
    v = cshift(cshift(u, 2, 1), -1, 2) - cshift(u, -3, 1) / 3
  end subroutine

  subroutine end_off(u, v)
    real(8), contiguous :: u(:, :), v(:, :)
    v = eoshift(u, 1, dim=1) - eoshift(u, -1, 2d0, 2) / 3
  end subroutine

  subroutine masked(u, v)
    real(8), contiguous :: u(:, :), v(:, :)
    ! OPTIMIZED
    where (v > u) v = v - u / 3
  end subroutine

  subroutine either_way(u, v)
    real(8), contiguous :: u(:, :), v(:, :)
    where (v > 2)
      v = v - u / 3
    elsewhere
      v = v * u
    end where
  end subroutine

  ! Each cell must get the value from before any is assigned.
  subroutine masked_shift(mask, v)
    logical, contiguous :: mask(:, :)
    real(8), contiguous :: v(:, :)
    where (mask) v = v(size(v, 1):1:-1, :) / 3
  end subroutine

  subroutine scale(n, m, a)
    integer :: n, m
    real(8) :: a(n, m)
    a = a / 3 + 1
  end subroutine

  subroutine packed(u)
    real(8) :: u(:, :)
    call scale(size(u, 1) - 1, size(u, 2), u(2:, :))
  end subroutine

  subroutine centred(u, v)
    real(8), contiguous :: u(:, :), v(:, :)
    v = u - spread(sum(u, 2), 2, size(u, 2))
  end subroutine

  subroutine crossed(u, v)
    real(8), contiguous :: u(:, :), v(:, :)
    v = v + matmul(matmul(u, transpose(u)), u)
  end subroutine

  subroutine overlapping(u)
    real(8), contiguous :: u(:, :)
    integer :: m
    m = size(u, 2)
    ! OPTIMIZED: fused
    u(:, 2:m - 1) = u(:, 1:m - 2) + u(:, 3:m) / 3
  end subroutine

  subroutine relaxed(u, steps)
    real(8), contiguous :: u(:, :)
    integer :: steps, n, m, t
    n = size(u, 1)
    m = size(u, 2)
    ! OPTIMIZED: fused
    do t = 1, steps
      u(2:n - 1, 2:m - 1) = (u(2:n - 1, :m - 2) + u(2:n - 1, 3:) + &
                             u(:n - 2, 2:m - 1) + u(3:, 2:m - 1)) / 4
    end do
  end subroutine

  subroutine checked(n, u, v, status)
    integer(8), intent(in) :: n
    real(8) :: u(:), v(:)
    integer, intent(out) :: status
    real(8), allocatable :: work(:)
    allocate (work(n), stat=status)
    if (status /= 0) return
    work(:size(u)) = u / 3
    v = work(size(u):1:-1)
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8), allocatable :: u(:, :), v(:, :)
  type(state) :: old, new
  integer, volatile :: n, m
  integer :: rows, columns, k, status
  do rows = 1, 14
    do columns = 1, 10, 3
      n = rows
      m = columns
      u = reshape([(1 + mod(7 * k, 11) / 3d0, k = 1, n * m)], [n, m])
      v = u
      ! The first call allocates the result, or gives it another shape.
      old%a = u
      call assigned(old, new)
      call assigned(new, old)
      print '(4z17)', old%a, new%a
      call circular(u, v)
      call masked(u, v)
      call either_way(u, v)
      call masked_shift(u > 2, v)
      call packed(v)
      call relaxed(v, m)
      call end_off(v, u)
      call centred(u, v)
      call crossed(u, v)
      call overlapping(v)
      call checked(int(n, 8), u(:, 1), v(:, 1), status)
      print '(4z17)', u, v, status
      call checked(huge(0_8) / 16, u(:, 1), v(:, 1), status)
      print *, status /= 0
    end do
  end do
end program
