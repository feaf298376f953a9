! flang tests the stride before each loop over an assumed-shape array. The nest
! is optimized for adjacent elements, and a section with gaps keeps its loops.
! REQUIRES: flang
! RUN: %compare %s %native -ffp-contract=off

subroutine orthogonalize(a, r)
  real(8), intent(inout) :: a(:, :), r(:, :)
  integer :: j, k
  ! OPTIMIZED: register-tiled
  ! FALLBACK: expected form
  do k = 1, size(a, 2)
    r(k, k) = sqrt(dot_product(a(:, k), a(:, k)))
    a(:, k) = a(:, k) / r(k, k)
    do j = k + 1, size(a, 2)
      r(k, j) = dot_product(a(:, k), a(:, j))
      a(:, j) = a(:, j) - r(k, j) * a(:, k)
    end do
  end do
end subroutine

program main
  interface
    subroutine orthogonalize(a, r)
      real(8), intent(inout) :: a(:, :), r(:, :)
    end subroutine
  end interface
  real(8) :: a(74, 21), r(21, 21)
  integer :: i, step
  do step = 1, 2
    a = reshape([(1d0 / (1 + mod(i * i, 97)), i = 1, size(a))], shape(a))
    r = 0
    !dir$ noinline
    call orthogonalize(a(::step, :), r)
    print '(4z17)', a, r
  end do
end program
