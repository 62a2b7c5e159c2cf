// A simulation whose ranks each own a slab of planes. It gathers them to rank 0, which calls reion,
// and scatters the result back.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "reion/c/reion.h"

enum { side = 40, plane = side * side };

static void check(reion_status status) {
  if (status == REION_OK) return;
  fprintf(stderr, "reion: %s\n", reion_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  // MPI counts with int, so whole planes are the unit.
  MPI_Datatype one_plane = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(plane, MPI_FLOAT, &one_plane);
  MPI_Type_commit(&one_plane);
  int firsts[ranks];
  int counts[ranks];
  for (int r = 0; r < ranks; ++r) {
    firsts[r] = side * r / ranks;
    counts[r] = side * (r + 1) / ranks - firsts[r];
  }
  const size_t own_cells = (size_t)counts[rank] * plane;
  float* slab = malloc(own_cells * sizeof(float));

  reion_context* context = NULL;
  reion_field density = reion_float_field(NULL, side, side, side);
  reion_field x_hi = density;
  if (rank == 0) {
    check(reion_create("{\"box\": {\"length_mpc\": 160}}", /*threads=*/1, &context));
    density.data = malloc(sizeof(float) * side * plane);
    x_hi.data = malloc(sizeof(float) * side * plane);
  }

  for (int z = 10; z >= 7; --z) {
    // The host's own physics would fill its slab. Here reion makes the density.
    if (rank == 0) check(reion_density(context, z, &density));
    MPI_Scatterv(density.data, counts, firsts, one_plane, slab, counts[rank], one_plane, 0,
                 MPI_COMM_WORLD);

    MPI_Gatherv(slab, counts[rank], one_plane, density.data, counts, firsts, one_plane, 0,
                MPI_COMM_WORLD);
    double mean = 0;
    if (rank == 0) check(reion_ionize(context, z, &density, &x_hi, &mean));
    MPI_Scatterv(x_hi.data, counts, firsts, one_plane, slab, counts[rank], one_plane, 0,
                 MPI_COMM_WORLD);

    double own = 0;
    double total = 0;
    for (size_t i = 0; i < own_cells; ++i) own += slab[i];
    MPI_Reduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
      printf("z %d: x_HI %.6f, over the slabs %.6f\n", z, mean, total / (side * plane));
  }

  reion_destroy(context);
  free(density.data);
  free(x_hi.data);
  free(slab);
  MPI_Type_free(&one_plane);
  return MPI_Finalize();
}
