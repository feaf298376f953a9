! Pointer components are optimized for adjacent elements, and one with gaps
! keeps its loops. A bound may lie beside an array that the nest writes.
! REQUIRES: flang
! RUN: %compare %s %native -ffp-contract=off

module meshes
  type mesh
    integer :: nx, ny
    real(8), pointer :: a(:, :), b(:, :)
    complex(8), pointer :: z(:, :)
    integer :: visits(37, 21) = 0
  end type
contains
  subroutine smooth(m)
    type(mesh), intent(inout) :: m
    integer :: i, j
    ! OPTIMIZED
    ! FALLBACK: not adjacent
    do i = 2, m%nx
      do j = 1, m%ny
        m%a(i, j) = m%b(i - 1, j) / 3 + m%b(i, j)
        m%visits(i, j) = m%visits(i, j) + i
        m%z(i, j) = conjg(m%z(i, j))
      end do
    end do
  end subroutine
end module

program main
  use meshes
  real(8), target :: a(74, 21), b(74, 21)
  type(mesh) :: m
  integer :: i, step
  allocate (m%z(37, 21))
  do step = 1, 2
    b = reshape([(1d0 / (1 + mod(i * i, 97)), i = 1, size(b))], shape(b))
    a = 0
    m%z = cmplx(b(:37, :), b(38:, :), 8)
    m%nx = 37
    m%ny = 21
    m%a => a(::step, :)
    m%b => b
    !dir$ noinline
    call smooth(m)
    print '(4z17)', a, m%z, m%visits
  end do
end program
