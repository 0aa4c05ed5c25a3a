#include "interrupts.hpp"

#include <csignal>
#include <thread>

namespace subtexel::cli {
namespace {

// Writers share `writing`, and lock `gate` briefly before they take it. After a signal, the
// signal's thread holds `gate`, so that no new write starts while it waits for the current ones.
std::mutex gate;
std::shared_mutex writing;

}  // namespace

void defer_interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int number = 0;
    sigwait(&signals, &number);
    // A second signal ends even a write that is stuck.
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    gate.lock();
    writing.lock();
    std::raise(number);
  }).detach();
}

std::shared_lock<std::shared_mutex> hold_interrupts() {
  const std::lock_guard pass(gate);
  return std::shared_lock(writing);
}

}  // namespace subtexel::cli
