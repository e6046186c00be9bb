// Only its name matters: the back end looks for a loaded libtorch_cpu.so.
extern "C" const int profsim_stand_in_for_libtorch = 0;
