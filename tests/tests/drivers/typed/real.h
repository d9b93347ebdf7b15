#ifndef REAL_H
#define REAL_H
typedef float real;
#endif
