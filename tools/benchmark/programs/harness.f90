! Inputs, timing and the time/hash report shared by the Fortran programs.
module harness
  use iso_fortran_env, only: int8, int64, real64
  implicit none
  integer(int64) :: seed = 12345
contains
  integer function opaque(v)
    integer, intent(in) :: v
    integer, volatile :: x
    x = v
    opaque = x
  end function

  real(real64) function unit_random()
    seed = iand(seed * 1664525_int64 + 1013904223_int64, 4294967295_int64)
    unit_random = real(seed / 256 + 1, real64) / 16777259.0_real64
  end function

  subroutine fill(a)
    real(real64), intent(out) :: a(:, :)
    integer :: i, j
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        a(i, j) = unit_random()
      end do
    end do
  end subroutine

  real(real64) function now()
    integer(int64) :: ticks, rate
    call system_clock(ticks, rate)
    now = real(ticks, real64) / real(rate, real64)
  end function

  ! FNV-1a is kept in two 32-bit halves because signed overflow is not allowed.
  subroutine report(t, a)
    real(real64), intent(in) :: t, a(:, :)
    integer(int64), parameter :: mask = 4294967295_int64
    integer(int64) :: hi, lo, p
    integer(int8) :: bytes(8)
    integer :: i, j, k
    character(16) :: text
    hi = 3421674724_int64
    lo = 2216829733_int64
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        bytes = transfer(a(i, j), bytes)
        do k = 1, 8
          lo = ieor(lo, iand(int(bytes(k), int64), 255_int64))
          p = lo * 435
          hi = iand(hi * 435 + lo * 256 + shiftr(p, 32), mask)
          lo = iand(p, mask)
        end do
      end do
    end do
    write (text, '(f16.6)') t
    write (*, '(2a)') 'time ', trim(adjustl(text))
    write (text, '(2z8.8)') hi, lo
    do k = 1, 16
      if (text(k:k) >= 'A') text(k:k) = achar(iachar(text(k:k)) + 32)
    end do
    write (*, '(2a)') 'hash ', text
  end subroutine
end module
