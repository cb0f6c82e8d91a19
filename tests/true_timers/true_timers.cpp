// Preloaded ahead of libfaketime, this keeps timers out of its hands.
//
// libfaketime takes every absolute time of a timer for the calendar's, and shifts it. Asio arms a timer that is already
// due with an absolute time of the monotonic clock, so with the calendar set back that timer would sleep for hours.
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

extern "C" int timerfd_settime(int timer, int flags, itimerspec const* setting, itimerspec* earlier) {
    return static_cast<int>(syscall(SYS_timerfd_settime, timer, flags, setting, earlier));
}
