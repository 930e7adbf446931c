/* Packs a delivery so that it no longer needs its dataset, and queues it for the background. */
#ifndef VTKP_WRITE_PARCEL_H
#define VTKP_WRITE_PARCEL_H

#include "write/send.h"

/* After vtkp_take_turn(). It submits one task, or on failure none. */
int vtkp_post(vtkp_context *context, const struct vtkp_delivery *delivery);

#endif
