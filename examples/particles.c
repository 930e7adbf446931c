/* Particles in an array of structs, written where they lie, and a field that is derived from them
 * on the way. It writes particles.vtp. */
#include <math.h>
#include <stdio.h>
#include <vtkpress/vtkpress.h>

enum { COUNT = 50000 };

struct particle {
    double position[3], velocity[2];
    float mass;
    int32_t id;
};

/* A disc on circular orbits. */
static struct particle star(int32_t id)
{
    double radius = sqrt((id + 1.0) / COUNT), angle = 2.39996 * id, speed = 1 / sqrt(radius + 0.1);
    return (struct particle){ { radius * cos(angle), radius * sin(angle), 0.02 * sin(id) },
                              { -speed * sin(angle), speed * cos(angle) },
                              (float)(1 + id % 7),
                              id };
}

/* Several threads call this at once, each for other particles. */
static int fill_energy(void *user, int64_t first, int64_t count, void *values)
{
    const struct particle *stars = (const struct particle *)user + first;
    double *energy = values;
    for (int64_t i = 0; i < count; i++) {
        const double *v = stars[i].velocity;
        energy[i] = (double)stars[i].mass * (v[0] * v[0] + v[1] * v[1]) / 2;
    }
    return 0;
}

int main(void)
{
    static struct particle stars[COUNT];
    for (int32_t id = 0; id < COUNT; id++)
        stars[id] = star(id);

    vtkp_array position = vtkp_member(VTKP_FLOAT64, stars[0].position, COUNT, 3, sizeof *stars);
    vtkp_array in_plane = vtkp_member(VTKP_FLOAT64, stars[0].velocity, COUNT, 2, sizeof *stars);
    vtkp_array velocity = vtkp_padded(&in_plane, 3); /* ParaView's arrows need three components */
    vtkp_array energy = vtkp_computed(VTKP_FLOAT64, fill_energy, stars, COUNT, 1);
    vtkp_array mass = vtkp_member(VTKP_FLOAT32, &stars[0].mass, COUNT, 1, sizeof *stars);
    vtkp_array id = vtkp_member(VTKP_INT32, &stars[0].id, COUNT, 1, sizeof *stars);

    vtkp_context *context;
    vtkp_dataset *cloud;
    vtkp_context_create(&context);
    vtkp_polydata_create(context, &position, &cloud);
    vtkp_set_vertex_cells(cloud);
    vtkp_add_point_array(cloud, "velocity", &velocity);
    vtkp_add_point_array(cloud, "energy", &energy);
    vtkp_add_point_array(cloud, "mass", &mass);
    vtkp_add_point_array(cloud, "id", &id);

    int status = vtkp_write(context, cloud, "particles.vtp");
    if (status != VTKP_OK)
        (void)fprintf(stderr, "%s\n", vtkp_message(context));
    vtkp_dataset_destroy(cloud);
    vtkp_context_destroy(context);
    return status != VTKP_OK;
}
