!> reion for Fortran 2018, over reion.h, which gives each call's contract.
!>
!> Fields are real32 or real64 arrays of rank 3, or sections of them; none is copied here. The last
!> index is the line of sight. Every function returns a status: reion_ok, or else see
!> reion_last_error.
module reion
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: reion_last_error

  integer, parameter, public :: reion_ok = 0, reion_bad_input = 1, reion_out_of_memory = 2, &
                                reion_failed = 3

  type, public :: reion_context
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: create, destroy, density, set_halos, ionize, brightness, power_spectrum, bubble_sizes
  end type

  type, public :: reion_network
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: load, predict, destroy => destroy_network
  end type

  type, bind(c) :: field
    type(c_ptr) :: data = c_null_ptr
    integer(c_int32_t) :: type = 0
    integer(c_int64_t) :: shape(3) = 0, strides(3) = 0
  end type

  abstract interface
    integer(c_int) function opener(text, threads, handle) bind(c)
      import
      character(kind=c_char), intent(in) :: text(*)
      integer(c_int), value :: threads
      type(c_ptr), intent(out) :: handle
    end function
    subroutine closer(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
  end interface
  procedure(opener), bind(c, name="reion_create") :: c_create
  procedure(opener), bind(c, name="reion_network_load") :: c_load
  procedure(closer), bind(c, name="reion_destroy") :: c_destroy
  procedure(closer), bind(c, name="reion_network_destroy") :: c_destroy_network

  interface
    type(c_ptr) function c_last_error() bind(c, name="reion_last_error")
      import
    end function
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function c_density(context, redshift, density) bind(c, name="reion_density")
      import
      type(c_ptr), value :: context
      real(c_double), value :: redshift
      type(field), intent(in) :: density
    end function
    integer(c_int) function c_set_halos(context, count, rows) bind(c, name="reion_set_halos")
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: count
      real(c_double), intent(in), optional :: rows(*)
    end function
    integer(c_int) function c_ionize(context, redshift, density, x_hi, mean) bind(c, name="reion_ionize")
      import
      type(c_ptr), value :: context
      real(c_double), value :: redshift
      type(field), intent(in) :: density, x_hi
      real(c_double), intent(out), optional :: mean
    end function
    integer(c_int) function c_brightness(context, redshift, density, x_hi, brightness_mk) &
      bind(c, name="reion_brightness")
      import
      type(c_ptr), value :: context
      real(c_double), value :: redshift
      type(field), intent(in) :: density, x_hi, brightness_mk
    end function
    integer(c_int) function c_power_spectrum(context, cells, bins, edges, k, delta2, modes) &
      bind(c, name="reion_power_spectrum")
      import
      type(c_ptr), value :: context
      type(field), intent(in) :: cells
      integer(c_int64_t), value :: bins
      real(c_double), intent(in), optional :: edges(*)
      real(c_double), intent(out) :: k(*), delta2(*)
      integer(c_int64_t), intent(out) :: modes(*)
    end function
    integer(c_int) function c_bubble_sizes(context, x_hi, rays, bins, r_mpc, r_dp_dr, mean) &
      bind(c, name="reion_bubble_sizes")
      import
      type(c_ptr), value :: context
      type(field), intent(in) :: x_hi
      integer(c_int64_t), value :: rays, bins
      real(c_double), intent(out) :: r_mpc(*), r_dp_dr(*)
      real(c_double), intent(out), optional :: mean
    end function
    integer(c_int64_t) function c_outputs(network) bind(c, name="reion_network_outputs")
      import
      type(c_ptr), value :: network
    end function
    integer(c_int) function c_predict(network, inputs, rank, shape, outputs) bind(c, name="reion_predict")
      import
      type(c_ptr), value :: network, inputs
      integer(c_int), value :: rank
      integer(c_int64_t), intent(in) :: shape(*)
      real(c_float), intent(out) :: outputs(*)
    end function
  end interface

contains

  function reion_last_error() result(text)
    character(:), allocatable :: text
    character, pointer :: letters(:)
    call c_f_pointer(c_last_error(), letters, [strlen(c_last_error())])
    text = transfer(letters, repeat(" ", size(letters)))
  end function

  !> An array of any other type keeps type 0, which the library refuses.
  type(field) function field_of(cells)
    class(*), intent(in), target :: cells(:, :, :)
    integer :: axis, next(3)
    field_of%shape = shape(cells, c_int64_t)
    if (any(field_of%shape == 0)) return
    field_of%data = address([1, 1, 1])
    if (.not. c_associated(field_of%data)) return
    field_of%type = storage_size(cells) / 8
    do axis = 1, 3
      next = 1
      next(axis) = min(2, size(cells, axis))
      field_of%strides(axis) = (transfer(address(next), 0_c_intptr_t) - &
                                transfer(field_of%data, 0_c_intptr_t)) / field_of%type
    end do
  contains
    type(c_ptr) function address(at)
      integer, intent(in) :: at(3)
      address = c_null_ptr
      select type (cells)
      type is (real(c_float))
        address = c_loc(cells(at(1), at(2), at(3)))
      type is (real(c_double))
        address = c_loc(cells(at(1), at(2), at(3)))
      end select
    end function
  end function

  integer(c_int) function threads_or_default(threads)
    integer, intent(in), optional :: threads
    threads_or_default = 0
    if (present(threads)) threads_or_default = threads
  end function

  integer function create(self, configuration, threads)
    class(reion_context), intent(inout) :: self
    character(*), intent(in) :: configuration
    integer, intent(in), optional :: threads
    call self%destroy()
    create = c_create(configuration//c_null_char, threads_or_default(threads), self%handle)
  end function

  subroutine destroy(self)
    class(reion_context), intent(inout) :: self
    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer function density(self, redshift, delta)
    class(reion_context), intent(in) :: self
    real(c_double), intent(in) :: redshift
    class(*), intent(inout), target :: delta(:, :, :)
    density = c_density(self%handle, redshift, field_of(delta))
  end function

  !> Each column holds a mass and three positions. With a negative count, halos are sampled again.
  integer function set_halos(self, count, halos)
    class(reion_context), intent(in) :: self
    integer, intent(in) :: count
    real(c_double), intent(in), optional :: halos(4, count)
    set_halos = c_set_halos(self%handle, int(count, c_int64_t), halos)
  end function

  integer function ionize(self, redshift, delta, x_hi, mean)
    class(reion_context), intent(in) :: self
    real(c_double), intent(in) :: redshift
    class(*), intent(in), target :: delta(:, :, :)
    class(*), intent(inout), target :: x_hi(:, :, :)
    real(c_double), intent(out), optional :: mean
    ionize = c_ionize(self%handle, redshift, field_of(delta), field_of(x_hi), mean)
  end function

  integer function brightness(self, redshift, delta, x_hi, brightness_mk)
    class(reion_context), intent(in) :: self
    real(c_double), intent(in) :: redshift
    class(*), intent(in), target :: delta(:, :, :), x_hi(:, :, :)
    class(*), intent(inout), target :: brightness_mk(:, :, :)
    brightness = c_brightness(self%handle, redshift, field_of(delta), field_of(x_hi), &
                              field_of(brightness_mk))
  end function

  integer function power_spectrum(self, cells, bins, k_per_mpc, delta2, modes, edges_per_mpc)
    class(reion_context), intent(in) :: self
    class(*), intent(in), target :: cells(:, :, :)
    integer, intent(in) :: bins
    real(c_double), intent(out) :: k_per_mpc(bins), delta2(bins)
    integer(c_int64_t), intent(out) :: modes(bins)
    real(c_double), intent(in), optional :: edges_per_mpc(bins + 1)
    power_spectrum = c_power_spectrum(self%handle, field_of(cells), int(bins, c_int64_t), &
                                      edges_per_mpc, k_per_mpc, delta2, modes)
  end function

  integer function bubble_sizes(self, x_hi, rays, bins, r_mpc, r_dp_dr, mean_r_mpc)
    class(reion_context), intent(in) :: self
    class(*), intent(in), target :: x_hi(:, :, :)
    integer, intent(in) :: rays, bins
    real(c_double), intent(out) :: r_mpc(bins), r_dp_dr(bins)
    real(c_double), intent(out), optional :: mean_r_mpc
    bubble_sizes = c_bubble_sizes(self%handle, field_of(x_hi), int(rays, c_int64_t), &
                                  int(bins, c_int64_t), r_mpc, r_dp_dr, mean_r_mpc)
  end function

  integer function load(self, folder, threads)
    class(reion_network), intent(inout) :: self
    character(*), intent(in) :: folder
    integer, intent(in), optional :: threads
    call self%destroy()
    load = c_load(trim(folder)//c_null_char, threads_or_default(threads), self%handle)
  end function

  subroutine destroy_network(self)
    class(reion_network), intent(inout) :: self
    call c_destroy_network(self%handle)
    self%handle = c_null_ptr
  end subroutine

  !> The last index counts the samples: inputs(features, samples), or (width, height, channels,
  !> samples). The outputs become (outputs, samples).
  integer function predict(self, inputs, outputs)
    class(reion_network), intent(in) :: self
    real(c_float), intent(in), contiguous, target :: inputs(..)
    real(c_float), allocatable, intent(out) :: outputs(:, :)
    integer(c_int64_t) :: lengths(0:rank(inputs))
    lengths = [1_c_int64_t, shape(inputs, c_int64_t)]
    allocate (outputs(c_outputs(self%handle), lengths(rank(inputs))))
    predict = c_predict(self%handle, c_loc(inputs), rank(inputs), lengths(rank(inputs):0:-1), outputs)
  end function

end module
