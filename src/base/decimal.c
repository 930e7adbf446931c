#include "base/decimal.h"

const uint64_t vtkp_fine_powers[VTKP_POWER_STEP] = { 1,
                                                     10,
                                                     100,
                                                     1000,
                                                     10000,
                                                     100000,
                                                     1000000,
                                                     10000000,
                                                     100000000,
                                                     1000000000,
                                                     10000000000,
                                                     100000000000,
                                                     1000000000000,
                                                     10000000000000,
                                                     100000000000000,
                                                     1000000000000000 };

const uint64_t vtkp_coarse_powers[VTKP_COARSE_POWERS] = {
    0xCD42A11346F34F7D, 0xE3E27A444D8D98B8, 0xFD00B897478238D1, 0x8C71DCD9BA0B4926,
    0x9BECCE62836AC577, 0xAD1C8EAB5EE43B67, 0xC0314325637A193A, 0xD5605FCDCF32E1D7,
    0xECE53CEC4A314EBE, 0x8380DEA93DA4BC60, 0x91FF83775423CC06, 0xA21727DB38CB0030,
    0xB3F4E093DB73A093, 0xC7CABA6E7C5382C9, 0xDDD0467C64BCE4A1, 0xF64335BCF065D37D,
    0x88B402F7FD75539B, 0x97C560BA6B0919A6, 0xA87FEA27A539E9A5, 0xBB127C53B17EC159,
    0xCFB11EAD453994BA, 0xE69594BEC44DE15B, 0x8000000000000000, 0x8E1BC9BF04000000,
    0x9DC5ADA82B70B59E, 0xAF298D050E4395D7, 0xC2781F49FFCFA6D5, 0xD7E77A8F87DAF7FC,
    0xEFB3AB16C59B14A3, 0x850FADC09923329E, 0x93BA47C980E98CE0, 0xA402B9C5A8D3A6E7,
    0xB616A12B7FE617AA, 0xCA28A291859BBF93, 0xE070F78D3927556B, 0xF92E0C3537826146,
    0x8A5296FFE33CC930, 0x9991A6F3D6BF1766, 0xAA7EEBFB9DF9DE8E, 0xBD49D14AA79DBC82,
    0xD226FC195C6A2F8C, 0xE950DF20247C83FD
};
