! Ionizes the inside of an array that has ghost cells, and measures it. Given a model's folder, it
! also runs that network on the spectrum.
program fortran_host
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  use reion
  implicit none
  integer, parameter :: n1 = 24, n2 = 30, n3 = 36, bins = 4
  real(real32) :: delta(0:n1 + 1, 0:n2 + 1, 0:n3 + 1), x_hi(n1, n2, n3), brightness_mk(n1, n2, n3)
  real(real64) :: mean, k_per_mpc(bins), delta2(bins), r_mpc(bins), r_dp_dr(bins), mean_r_mpc
  real(real32), allocatable :: predicted(:, :)
  integer(int64) :: modes(bins)
  type(reion_context) :: context
  type(reion_network) :: network
  character(4096) :: folder

  call check(context%create('{"box": {"length_mpc": [96, 120, 144]}}'))
  call check(context%density(8d0, delta(1:n1, 1:n2, 1:n3)))
  call check(context%ionize(8d0, delta(1:n1, 1:n2, 1:n3), x_hi, mean))
  call check(context%brightness(8d0, delta(1:n1, 1:n2, 1:n3), x_hi, brightness_mk))
  call check(context%power_spectrum(brightness_mk, bins, k_per_mpc, delta2, modes))
  call check(context%bubble_sizes(x_hi, 100000, bins, r_mpc, r_dp_dr, mean_r_mpc))
  print *, "mean_x_hi", mean
  print *, "row", brightness_mk(2, 3, :3)
  print *, "delta2", delta2
  print *, "mean_r_mpc", mean_r_mpc
  if (context%ionize(8d0, 1 + delta(1:n1, 1:n2, 1:n3), x_hi) == reion_bad_input) &
    print *, "refused ", reion_last_error()
  call context%destroy()

  if (command_argument_count() > 0) then
    call get_command_argument(1, folder)
    call check(network%load(folder))
    call check(network%predict(reshape(real(delta2, real32), [bins, 1]), predicted))
    print *, "predicted", predicted
    call network%destroy()
  end if

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= reion_ok) error stop reion_last_error()
  end subroutine

end program
