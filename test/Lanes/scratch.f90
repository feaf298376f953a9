! Automatic arrays of a routine that is called for each column become lanes.
! REQUIRES: flang
! RUN: mkdir -p %t.modules
! RUN: %compare %s -ffp-contract=off -module-dir %t.modules
module columns
  implicit none
contains
  subroutine smooth(weight, x)
    real(8), intent(in) :: weight(:)
    real(8), intent(inout) :: x(:)
    real(8) :: down(size(x))
    integer :: k
    down(1) = x(1)
    do k = 2, size(x)
      down(k) = (x(k) + weight(k) * down(k - 1)) / (1 + weight(k))
    end do
    x(size(x)) = down(size(x))
    do k = size(x) - 1, 1, -1
      x(k) = (down(k) + weight(k) * x(k + 1)) / (1 + weight(k))
    end do
  end subroutine

  subroutine all_columns(n, m, depth, heat, salt)
    integer, intent(in) :: n, m
    real(8), intent(in) :: depth(n, m)
    real(8), intent(inout) :: heat(n, m), salt(n, m)
    real(8) :: weight(m)
    integer :: i, k
    ! OPTIMIZED: vectorized
    do i = 1, n
      do k = 1, m
        weight(k) = 1 / depth(i, k)
      end do
      call smooth(weight, heat(i, :))
      call smooth(weight, salt(i, :))
    end do
  end subroutine
end module

program main
  use columns
  implicit none
  real(8), allocatable :: depth(:, :), heat(:, :), salt(:, :)
  integer, volatile :: n, m
  integer :: rows, levels, k
  do rows = 0, 40, 5
    do levels = 1, 22, 3
      n = rows
      m = levels
      depth = reshape([(1 + mod(7 * k, 11) / 3d0, k = 1, n * m)], [n, m])
      heat = reshape([(mod(5 * k, 13) / 7d0, k = 1, n * m)], [n, m])
      salt = depth - heat
      call all_columns(n, m, depth, heat, salt)
      print '(4z17)', heat, salt
    end do
  end do
end program
