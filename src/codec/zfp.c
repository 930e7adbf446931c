/* ZFP's row in the table. The codec is in the HDF5 add-on, whose writers put it in this one's
 * place, so that other programs need not link libzfp. Debian has no static build of that. */
#include "codec/codec.h"

static const struct vtkp_box_codec unlinked;

const struct vtkp_codec_info vtkp_codec_zfp = {
    .name = "zfp",
    .package = "libzfp-dev",
    .boxes = VTKP_HAVE_ZFP ? &unlinked : NULL,
};
