/* Sends the blocks of all arrays of a file through the pool as one queue. */
#ifndef VTKP_BLOCK_QUEUE_H
#define VTKP_BLOCK_QUEUE_H

#include "block/consumer.h"

/* Encodes prepared entries for the consumer, and fills their caches on the way. If the consumer is
 * NULL, only the entries whose caches are still empty are encoded. */
int vtkp_run_queue(const struct vtkp_call *call, const struct vtkp_contents *contents,
                   const struct vtkp_consumer *consumer);

#endif
