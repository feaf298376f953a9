! A function that iterates until it has converged, with no limit, for each cell.
include '../harness.f90'

module pipes
  use iso_fortran_env, only: real64
  implicit none
contains
  pure real(real64) function velocity(head, rough) result(v)
    real(real64), intent(in) :: head, rough
    real(real64) :: last
    v = 1
    do
      last = v
      v = 0.5d0 * (v + sqrt(head / (0.02d0 + rough / (1 + v))))
      if (abs(v - last) <= 1d-6 * v) exit
    end do
  end function

  subroutine kernel(head, rough, flow)
    real(real64), intent(in) :: head(:, :), rough(:, :)
    real(real64), intent(out) :: flow(:, :)
    integer :: i, j
    do j = 1, size(head, 2)
      do i = 1, size(head, 1)
        flow(i, j) = 0.8d0 * velocity(head(i, j), rough(i, j))
      end do
    end do
  end subroutine
end module

program main
  use pipes
  use harness
  implicit none
  real(real64), allocatable, dimension(:, :) :: head, rough, flow
  real(real64) :: t
  integer :: step
  allocate (head(opaque(250), opaque(100)))
  allocate (rough, flow, mold=head)
  call fill(head)
  call fill(rough)
  t = now()
  do step = 1, opaque(50)
    !dir$ noinline
    call kernel(head, rough, flow)
  end do
  call report(now() - t, flow)
end program
