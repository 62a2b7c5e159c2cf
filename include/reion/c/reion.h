#ifndef REION_C_REION_H
#define REION_C_REION_H

/// The interface for C, and for the Fortran module beside this file.
///
/// No exception crosses it. After any status but `REION_OK`, outputs are unspecified, every handle
/// is still good, and `reion_last_error` names the cause. A handle serves one call at a time.

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming)

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { REION_OK, REION_BAD_INPUT, REION_OUT_OF_MEMORY, REION_FAILED } reion_status;

/// Of the calling thread's last failure. It is valid until that thread's next.
const char* reion_last_error(void);

typedef enum { REION_FLOAT = 4, REION_DOUBLE = 8 } reion_type;

/// A window on your memory. Strides count elements, and axis 2 is the line of sight. The fields of
/// one call have one type and shape, and that shape takes the place of `box.cells`.
typedef struct {
  void* data;
  int32_t type;  ///< A `reion_type`.
  int64_t shape[3];
  int64_t strides[3];
} reion_field;

/// In C order: axis 2 is fastest.
reion_field reion_float_field(float* data, int64_t n0, int64_t n1, int64_t n2);
reion_field reion_double_field(double* data, int64_t n0, int64_t n1, int64_t n2);

/// A cosmology, a box's size, a model, threads and reusable memory.
typedef struct reion_context reion_context;

/// `configuration` is the JSON of docs/configuration.md. 0 `threads` takes OpenMP's default.
reion_status reion_create(const char* configuration, int threads, reion_context** context);
/// Takes NULL too.
void reion_destroy(reion_context* context);

/// Writes the overdensity at `redshift` that the configuration's seed gives.
reion_status reion_density(reion_context* context, double redshift, const reion_field* density);

/// Copies `count` rows of mass [M☉] and three positions [Mpc], as the sources of later calls to
/// `reion_ionize`. With a negative `count`, halos are sampled again, as at first.
reion_status reion_set_halos(reion_context* context, int64_t count, const double* rows);

/// From the overdensity δ = ρ/ρ̄ - 1 to the neutral fraction. `mean` may be NULL.
reion_status reion_ionize(reion_context* context, double redshift, const reion_field* density,
                          const reion_field* neutral_fraction, double* mean);

/// With the velocity of linear theory, as `redshift_space` says. It may overwrite the fraction.
reion_status reion_brightness(reion_context* context, double redshift, const reion_field* density,
                              const reion_field* neutral_fraction,
                              const reion_field* brightness_mk);

/// Fills `bins` entries of each output that is not NULL. There are `bins` + 1 edges, or NULL for
/// logarithmic ones over the whole grid. An empty bin has no modes, and NaN for the rest.
reion_status reion_power_spectrum(reion_context* context, const reion_field* field, int64_t bins,
                                  const double* edges_per_mpc, double* k_per_mpc, double* delta2,
                                  int64_t* modes);

/// The mean free path within the cells that are at least half ionized, in `bins` even bins up to
/// the box's longest side. Outputs may be NULL.
reion_status reion_bubble_sizes(reion_context* context, const reion_field* neutral_fraction,
                                int64_t rays, int64_t bins, double* r_mpc, double* r_dp_dr,
                                double* mean_r_mpc);

/// A trained model. These calls fail if reion was built without `reion::learning`.
typedef struct reion_network reion_network;

/// From the folder of `reion train` or `nn::save_model`.
reion_status reion_network_load(const char* folder, int threads, reion_network** network);
void reion_network_destroy(reion_network* network);
/// The number of outputs for each sample.
int64_t reion_network_outputs(const reion_network* network);

/// `inputs` is a batch in C order, of `rank` axes with this `shape`; axis 0 counts the samples. It
/// goes through the model's steps and scalings. `outputs` takes samples × outputs numbers.
reion_status reion_predict(reion_network* network, const float* inputs, int rank,
                           const int64_t* shape, float* outputs);

#ifdef __cplusplus
}
#endif

// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
