! Under contract, which is flang's default, all variants and the old loops fuse
! alike. Loops outside the nests keep their licence.
! REQUIRES: flang, fma
! RUN: %compare %s %native --with= --pins=original,model,1,2,3 --inexact \
! RUN:   | FileCheck %s
! RUN: %compare %s --with= --pins=original,model,1,2,3,4 --inexact
! CHECK: winner 0; variant 0 (original) {{[1-9]}}
! RUN: flang -O3 %native -fpass-plugin=%plugin -S -emit-llvm %s -o - \
! RUN:   | FileCheck %s --check-prefix=IR
! IR-LABEL: define {{.*}}@_QMkernelsPupdate(
! IR-DAG: @llvm.fma.
! IR-DAG: fmul contract

module kernels
  implicit none
contains
  subroutine update(n, a, b, c, d)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n, n), b(n, n)
    real(8), intent(inout) :: c(n, n), d(n, n)
    real(8) :: shared
    integer :: i, j, k
    ! OPTIMIZED
    do i = 1, n
      do j = 1, n
        shared = a(i, j) * b(j, i)
        d(i, j) = (d(i, j) - shared) * (shared + c(i, j)) - a(j, i) * 0.3d0
        do k = 1, n
          c(i, j) = c(i, j) - a(i, k) * b(k, j)
        end do
      end do
    end do
    print '(z16)', c(1, 1) * c(n, n) + d(n, 1)
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), c(:, :), d(:, :)
  integer :: n, i
  do n = 20, 140, 39
    a = reshape([(1d0 / (i + 2), i = 1, n * n)], [n, n])
    b = sqrt(a)
    c = transpose(b)
    d = 1 - a
    !dir$ noinline
    call update(n, a, b, c, d)
    print '(2z17)', iparity(transfer(c, [0_8])), iparity(transfer(d, [0_8]))
  end do
end program
