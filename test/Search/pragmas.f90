! flang's directives: ivdep is a fact, and the tiles of omp tile stay.
! REQUIRES: flang, openmp, x86_64
! RUN: %compare %s --with=force -fopenmp -fopenmp-version=51 -ffp-contract=off -march=x86-64-v2 -w
! RUN: flang -g -S -emit-llvm -o - %s | %inspect='print<polyloom-deps>' 2>&1 | FileCheck %s
! CHECK-LABEL: SCoP in 'scatter
! CHECK: loop j: serial
! CHECK-NEXT: loop {{.*}}: parallel

subroutine scatter(n, m, a, b, at)
  integer :: n, m, i, j, at(n)
  real(8) :: a(n), b(n, m)
  ! OPTIMIZED
  do j = 1, m
    !dir$ ivdep
    do i = 1, n
      a(at(i)) = a(at(i)) + b(i, j)
    end do
  end do
end

subroutine flip(n, a, b)
  integer :: n, i, j
  real(8) :: a(n, n), b(n, n)
  ! OPTIMIZED
  !$omp tile sizes(12, 20)
  do j = 1, n
    do i = 1, n
      a(i, j) = a(i, j) + b(j, i)
    end do
  end do
end

program main
  integer :: n, i, at(100)
  real(8) :: a(10000), b(10000)
  external scatter, flip
  do n = 1, 100, 9
    a = [(1d0 / i, i = 1, 10000)]
    b = sqrt(a)
    at = [(n + 1 - i, i = 1, 100)]
    !dir$ noinline
    call scatter(n, n, a, b, at)
    !dir$ noinline
    call flip(n, a, b)
    print '(z16)', sum(a * b)
  end do
end
