! The excess of vapour in each cell, summed in source order.
include '../harness.f90'

module moisture
  use iso_fortran_env, only: real64
  implicit none
contains
  subroutine kernel(temp, pressure, vapour, excess)
    real(real64), intent(in) :: temp(:, :), pressure(:, :)
    real(real64), intent(inout) :: vapour(:, :), excess
    real(real64) :: t, e, saturated, slope
    integer :: i, k
    do k = 1, size(temp, 2)
      do i = 1, size(temp, 1)
        t = 250 + 40 * temp(i, k)
        e = 611 * exp(17.3d0 * (t - 273) / (t - 36))
        saturated = 0.622d0 * e / (60000 + 40000 * pressure(i, k) - 0.378d0 * e)
        slope = 4100 * saturated / ((t - 36) * (t - 36))
        vapour(i, k) = vapour(i, k) - (vapour(i, k) - saturated) / (1 + 2490 * slope) &
                                      / (1 + sqrt(t / 288) / (2 + pressure(i, k)))
        excess = excess + (vapour(i, k) - saturated) / saturated
      end do
    end do
  end subroutine
end module

program main
  use moisture
  use harness
  implicit none
  real(real64), allocatable, dimension(:, :) :: temp, pressure, vapour
  real(real64) :: t, excess = 0
  integer :: step
  allocate (temp(opaque(400), opaque(60)))
  allocate (pressure, vapour, mold=temp)
  call fill(temp)
  call fill(pressure)
  call fill(vapour)
  t = now()
  do step = 1, opaque(1000)
    !dir$ noinline
    call kernel(temp, pressure, vapour, excess)
  end do
  t = now() - t
  vapour(1, 1) = excess
  call report(t, vapour)
end program
