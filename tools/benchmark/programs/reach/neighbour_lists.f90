! Sums over each cell's neighbour list on an unstructured mesh, level by level; the levels are contiguous in memory.
include '../harness.f90'

module work
  use iso_fortran_env, only: real64
  implicit none
contains
  subroutine kernel(cells, levels, first, neighbour, weight, field, total)
    !dir$ noinline
    integer, intent(in) :: cells, levels, first(cells + 1), neighbour(*)
    real(real64), intent(in) :: weight(*), field(levels, cells)
    real(real64), intent(out) :: total(levels, cells)
    integer :: c, k, e
    real(real64) :: s
    do c = 1, cells
      do k = 1, levels
        s = 0
        do e = first(c), first(c + 1) - 1
          s = s + weight(e) * field(k, neighbour(e))
        end do
        total(k, c) = s
      end do
    end do
  end subroutine
end module

program main
  use work
  use harness
  implicit none
  real(real64), allocatable :: weight(:), field(:, :), total(:, :)
  integer, allocatable :: first(:), neighbour(:)
  real(real64) :: t
  integer :: cells, levels, c, k, e
  cells = opaque(8000); levels = opaque(96)
  allocate (weight(20 * cells), neighbour(20 * cells), first(cells + 1), field(levels, cells), total(levels, cells))
  e = 1
  do c = 1, cells
    first(c) = e
    do k = 1, 10 + int(9 * unit_random())
      neighbour(e) = modulo(c + int(200 * unit_random()) - 100, cells) + 1
      weight(e) = unit_random()
      e = e + 1
    end do
    do k = 1, levels
      field(k, c) = unit_random()
    end do
  end do
  first(cells + 1) = e
  total = 0
  t = now()
  do k = 1, opaque(80)
    !dir$ noinline
    call kernel(cells, levels, first, neighbour, weight, field, total)
  end do
  t = now() - t
  call report(t, total)
end program
