! Shallow-water fluxes over the edges of a mesh, added to the cells on both sides.
include '../harness.f90'

module mesh
  use iso_fortran_env, only: real64
  implicit none
contains
  subroutine kernel(edges, cells, side, normal, q, residual)
    integer, intent(in) :: edges, cells, side(2, edges)
    real(real64), intent(in) :: normal(2, edges), q(3, cells)
    real(real64), intent(inout) :: residual(3, cells)
    real(real64) :: a(3), b(3), flux(3), ua, ub, speed, length, nx, ny, push
    integer :: e
    do e = 1, edges
      a = q(:, side(1, e))
      b = q(:, side(2, e))
      length = sqrt(normal(1, e)**2 + normal(2, e)**2)
      nx = normal(1, e) / length
      ny = normal(2, e) / length
      ua = (a(2) * nx + a(3) * ny) / a(1)
      ub = (b(2) * nx + b(3) * ny) / b(1)
      speed = max(abs(ua) + sqrt(9.8d0 * a(1)), abs(ub) + sqrt(9.8d0 * b(1)))
      push = 4.9d0 * (a(1)**2 + b(1)**2)
      flux = a * ua + b * ub - speed * (b - a)
      flux(2) = flux(2) + push * nx
      flux(3) = flux(3) + push * ny
      residual(:, side(1, e)) = residual(:, side(1, e)) - 0.5d0 * length * flux
      residual(:, side(2, e)) = residual(:, side(2, e)) + 0.5d0 * length * flux
    end do
  end subroutine
end module

program main
  use mesh
  use harness
  implicit none
  real(real64), allocatable, dimension(:, :) :: normal, q, residual
  integer, allocatable :: side(:, :)
  real(real64) :: t
  integer :: cells, edges, e, step
  cells = opaque(8000)
  edges = 2 * cells
  allocate (side(2, edges), normal(2, edges), q(3, cells), residual(3, cells))
  call fill(normal)
  call fill(q)
  residual = 0
  do e = 1, edges
    side(1, e) = (e + 1) / 2
    side(2, e) = modulo((e + 1) / 2 + 89 * modulo(e, 2), cells) + 1
  end do
  t = now()
  do step = 1, opaque(1500)
    !dir$ noinline
    call kernel(edges, cells, side, normal, q, residual)
  end do
  call report(now() - t, residual)
end program
