#include "entry.hpp"

#include <cstdio>

#include <fmt/format.h>

#include "command_line.hpp"
#include "info.hpp"
#include "interrupts.hpp"
#include "messages.hpp"
#include "runner.hpp"

namespace subtexel::cli {
namespace {

enum ExitStatus { kSucceeded, kFailed, kWrongUsage };

// The help lists the commands in this order.
Commands all_commands() {
  Commands commands;
  add_resize_commands(commands);
  add_convert_commands(commands);
  add_warp_commands(commands);
  add_lut_commands(commands);
  add_augment_commands(commands);
  add_blur_commands(commands);
  add_rank_commands(commands);
  add_correlate_commands(commands);
  add_vision_commands(commands);
  add_undistort_commands(commands);
  return commands;
}

ExitStatus run(int argc, char** argv) {
  const Commands commands = all_commands();
  const auto reports = all_reports();
  const Request request = parse(commands, reports, argc, argv);
  defer_interrupts();
  if (request.action == Request::Action::describe)
    return print_info(request.settings) ? kSucceeded : kFailed;
  if (request.action == Request::Action::match)
    return request.stereo.run(request.settings) ? kSucceeded : kFailed;
  if (request.action == Request::Action::report) request.report->print(request.settings);
  if (request.action != Request::Action::process) return kSucceeded;
  return process_files(*request.command, request.settings) ? kSucceeded : kFailed;
}

}  // namespace
}  // namespace subtexel::cli

int subtexel_main(int argc, char** argv) {
  using namespace subtexel::cli;
  guard_standard_streams();
  const subtexel::WarningScope printing(
      [](std::string_view message) { print_message(fmt::format("warning: {}", message)); });
  try {
    return run(argc, argv);
  } catch (const UsageError& error) {
    print_message(error.what());
    std::fputs("Run it with --help for the options.\n", stderr);
    return kWrongUsage;
  } catch (const std::exception& error) {
    print_message(error.what());
    return kFailed;
  }
}
