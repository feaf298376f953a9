! Modal filter of a high-order element code: a small matrix is applied along each axis of every
! element, by a product routine. The order, here 8, comes from the input.
include '../harness.f90'

module filter
  use iso_fortran_env, only: wp => real64
  implicit none
contains
  subroutine multiply(rows, inner, cols, left, right, out)
    integer, intent(in) :: rows, inner, cols
    real(wp), intent(in) :: left(rows, inner), right(inner, cols)
    real(wp), intent(out) :: out(rows, cols)
    integer :: r, c, s
    do c = 1, cols
      out(:, c) = 0
      do s = 1, inner
        do r = 1, rows
          out(r, c) = out(r, c) + left(r, s) * right(s, c)
        end do
      end do
    end do
  end subroutine

  subroutine kernel(np, elements, f, ft, field)
    integer, intent(in) :: np, elements
    real(wp), intent(in) :: f(np, np), ft(np, np)
    real(wp), intent(inout) :: field(np, np, np, elements)
    real(wp) :: first(np, np, np), second(np, np, np)
    integer :: e, k
    do e = 1, elements
      call multiply(np, np, np * np, f, field(1, 1, 1, e), first)
      do k = 1, np
        call multiply(np, np, np, first(1, 1, k), ft, second(1, 1, k))
      end do
      call multiply(np * np, np, np, second, ft, field(1, 1, 1, e))
    end do
  end subroutine
end module

program main
  use filter
  use harness
  implicit none
  real(wp), allocatable :: f(:, :), ft(:, :), field(:, :)
  real(wp) :: t
  integer :: np, elements, i, step
  np = opaque(8)
  elements = opaque(1000)
  allocate (f(np, np), field(np**3, elements))
  call fill(f)
  call fill(field)
  f = (f - 0.5_wp) / 500
  do i = 1, np
    f(i, i) = 1
  end do
  ft = transpose(f)
  t = now()
  do step = 1, opaque(140)
    !dir$ noinline
    call kernel(np, elements, f, ft, field)
  end do
  call report(now() - t, field)
end program
