#ifdef LAB
extern int vtkp_tune[32];
#define T(i, d) (vtkp_tune[i] ? vtkp_tune[i] - 1 : (d))
#else
#define T(i, d) (d)
#endif
