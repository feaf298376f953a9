! LLVM cannot vectorize along a pointer's first stride, so a nest gains from the
! guard's test of it alone.
! REQUIRES: flang
! RUN: %compare %s %native -ffp-contract=off --with=adapt=false

module updates
contains
  subroutine outer(w, x, y)
    real, pointer, intent(in) :: w(:, :), x(:), y(:)
    integer :: i, j
    ! OPTIMIZED
    do j = 1, size(w, 2)
      do i = 1, size(w, 1)
        w(i, j) = w(i, j) + x(i) * y(j)
      end do
    end do
  end subroutine
end module

program main
  use updates
  real, pointer :: w(:, :), x(:), y(:)
  integer :: i
  allocate (w(301, 203), x(301), y(203))
  x = [(1.0 / i, i = 1, size(x))]
  y = [(sqrt(real(i)), i = 1, size(y))]
  w = 1
  !dir$ noinline
  call outer(w, x, y)
  print '(8z9)', w
end program
