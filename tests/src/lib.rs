//! Tests of clbind against headers, a mock driver and real drivers.
