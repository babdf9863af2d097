// How `cuda-arch run` and its listener speak.
//
// The listeners append to one file, so that nothing is lost if a process is killed, and none waits
// for the reader. A record is a line of fields with tabs between them. A field writes control
// characters and % as %XX. The first three are its kind and its process's id and birth:
//
//   arrived  the driver's CUDA version (13000); 1 if it has the log callback; an address in it
//   setting  the name and value of one of kSettings
//   files    nothing: the process's files follow, in place of those before
//   file     the start and end of its code in memory; its stamp; its path
//   failure  thread; capability or 0; error or 0; call; kernel; 1 if that is cut; the stack
//   left     1 if a library went unseen; 1 if it has a GPU open. Its last files were named
//   waiting  a serial number: under --stop, it waits for a file RECORDS.ID.BIRTH.SERIAL.go or .stop
//            Serial 0 is of a process that is about to call _exit, and cannot name its files
//
// A failure is written again as each line of the log adds to it. It is whole once it has an error.
//
// Another user's process may not write records, as they name a library that the reader loads. It
// can only touch two files beside them: that it is unheard, and that it has met a failure.
#pragma once

#include <array>

namespace cuda_arch::listener {

constexpr const char* kSubscribe = "cuLogsRegisterCallback";
constexpr const char* kSlot = "CUDA_INJECTION64_PATH";
constexpr const char* kRecordsVariable = "CUDA_ARCH_RUN_RECORDS"; // the file
constexpr const char* kHolderVariable = "CUDA_ARCH_RUN_NEXT";     // what was in the slot before
constexpr const char* kStopVariable = "CUDA_ARCH_RUN_STOP";

constexpr const char* kUnheardSuffix = ".unheard";
constexpr const char* kFailedSuffix = ".failed";
constexpr const char* kGoSuffix = ".go";
constexpr const char* kStopSuffix = ".stop";

constexpr const char* kArrived = "arrived";
constexpr const char* kSetting = "setting";
constexpr const char* kFiles = "files";
constexpr const char* kFile = "file";
constexpr const char* kFailure = "failure";
constexpr const char* kLeft = "left";
constexpr const char* kWaiting = "waiting";

constexpr const char* kMask = "CUDA_VISIBLE_DEVICES";
inline constexpr std::array kLoadingModes{"CUDA_MODULE_LOADING", "CUDA_MODULE_DATA_LOADING"};
inline constexpr std::array kJitForcers{"CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"};
inline constexpr std::array kJitDisablers{"CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"};
inline constexpr std::array kSettings{kMask,           kLoadingModes[0], kLoadingModes[1],
                                      kJitForcers[0],  kJitForcers[1],   kJitDisablers[0],
                                      kJitDisablers[1]};

// The value of a loading mode under which the driver tries all code, whether it is used or not.
constexpr const char* kEager = "eager";

} // namespace cuda_arch::listener
