#include "command_line.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdint>
#include <map>
#include <regex>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace subtexel::cli {
namespace {

std::array<int, 3> parse_colour(const std::string& text) {
  if (text == "white") return {255, 255, 255};
  if (text == "black") return {0, 0, 0};
  std::smatch parts;
  const bool hex = std::regex_match(
      text, parts, std::regex("#?([0-9a-f]{2})([0-9a-f]{2})([0-9a-f]{2})", std::regex::icase));
  if (hex ||
      std::regex_match(text, parts, std::regex(R"((\d{1,3})(?:, ?(\d{1,3}), ?(\d{1,3}))?)"))) {
    const auto part = [&](std::size_t index) {
      return std::stoi(parts[parts[index].matched ? index : 1], nullptr, hex ? 16 : 10);
    };
    if (std::max({part(1), part(2), part(3)}) <= 255) return {part(1), part(2), part(3)};
  }
  throw UsageError(fmt::format(
      "--background='{}' is not a colour; give white, black, #rrggbb, a grey or R,G,B up to 255",
      text));
}

// Strips leading zeros, since CLI11 would otherwise read a number such as 0800 as octal.
const CLI::Validator kDecimal(
    [](std::string& text) {
      const std::size_t first = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
      const std::size_t end = std::min(text.find_first_not_of("0123456789", first), text.size());
      // The last digit stays even if it is a zero.
      if (end > first)
        text.erase(first, std::min(text.find_first_not_of('0', first), end - 1) - first);
      return std::string();
    },
    "");

// CLI11 reads an argument in square brackets as a list, and recurses with a copy of it for each
// nested pair, which a very long argument makes costly. Only a path has a use for brackets, and no
// path is longer than PATH_MAX.
void refuse_long_brackets(std::span<char* const> arguments) {
  for (const std::string_view argument : arguments) {
    if (argument.size() <= PATH_MAX || argument.find('[') == std::string_view::npos) continue;
    throw UsageError(fmt::format("'{}' has {} bytes, and so is no path; give at most {}", argument,
                                 argument.size(), PATH_MAX));
  }
}

void declare_compute(CLI::App& app, Settings& settings) {
  app.add_option("--device", settings.device, "auto starts CUDA only where that saves time")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
      ->capture_default_str();
  app.add_option("--threads", settings.threads,
                 "CPU threads; 0, the default, is all available cores")
      ->transform(kDecimal)
      ->check(CLI::Range(0, 1024).description(""));
}

void declare_page(CLI::App& app, Settings& settings) {
  app.add_option("--page", settings.page, "The page or frame of each input, from 0 (default)")
      ->transform(kDecimal)
      ->check(CLI::NonNegativeNumber.description(""));
}

void declare_palette(CLI::App& app, Settings& settings) {
  Options(app).choice<Palette>("--palette", settings.palette, "What a file with a palette gives");
}

void declare_reading(CLI::App& app, Settings& settings) {
  app.add_option("--max-pixels", settings.reading.max_pixels, "Refuse larger inputs")
      ->transform(kDecimal)
      ->check(CLI::PositiveNumber.description(""))
      ->capture_default_str();
  declare_page(app, settings);
  Options(app).choice<Damaged>("--damaged", settings.reading.damaged,
                               "What to do with a file that is cut short or damaged");
}

void declare_guards(CLI::App& app, Settings& settings) {
  app.add_flag("--overwrite", settings.overwrite, "Let an output replace its input");
  declare_reading(app, settings);
}

void declare_files(CLI::App& app, Settings& settings) {
  app.add_option(
         "paths", settings.paths,
         "IN... OUT: files or folders, then a file or a folder; - is standard input or output")
      ->required()
      ->type_name("");
  app.add_option("--format", settings.format,
                 "Extension of the files in an output folder, or of the output -");
  app.add_option("--quality", settings.quality,
                 "For JPEG, WebP and AVIF; 100 is lossless in the last two")
      ->transform(kDecimal)
      ->check(CLI::Range(1, 100))
      ->capture_default_str();
  Options(app).choice<Subsampling>(
      "--subsampling", settings.subsampling,
      "Of a JPEG's or an AVIF's chroma, which by default follows the quality");
  app.add_option_function<std::string>(
      "--background", [&](const std::string& text) { settings.background = parse_colour(text); },
      "Under alpha that the output cannot hold: white (default), black, #rrggbb or R,G,B");
  Options(app).choice<Color>("--color", settings.reading.color,
                             "Keep the values and the profile, or convert them");
  app.add_flag("--skip-existing", settings.skip_existing, "Pass over inputs whose output exists");
  app.add_flag("--keep-metadata", settings.keep_metadata,
               "Keep the resolution, and EXIF and XMP data, GPS included");
  declare_palette(app, settings);
  declare_guards(app, settings);
}

template <class Subcommand>
CLI::App& add_subcommand(CLI::App& app, Subcommand& command) {
  const Command::Help help = command.help();
  CLI::App& parser = *app.add_subcommand(help.name, help.summary);
  parser.footer(fmt::format("Examples:\n{}", help.examples));
  Options options(parser);
  command.declare(options);
  return parser;
}

}  // namespace

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts = CLI::detail::split(text, separator);
  for (std::string& part : parts) CLI::detail::trim(part);
  return parts;
}

std::vector<double> parse_numbers(std::string_view name, const std::string& text) {
  std::vector<double> values;
  for (const std::string& part : split(text, ',')) {
    if (!CLI::detail::lexical_cast(part, values.emplace_back())) {
      throw UsageError(fmt::format("{}='{}' has '{}', which is not a number", name, text, part));
    }
  }
  return values;
}

void Options::flag(const char* name, bool& value, const char* help) {
  app_.add_flag(name, value, help);
}

void Options::integer(const char* name, std::optional<int>& value, const char* help) {
  app_.add_option(name, value, help)->transform(kDecimal);
}

void Options::integer(const char* name, int& value, const char* help) {
  app_.add_option(name, value, help)->transform(kDecimal)->capture_default_str();
}

void Options::words(const char* name, std::vector<std::string>& values, const char* help) {
  app_.add_option(name, values, help);
}

void Options::number(const char* name, std::optional<double>& value, const char* help) {
  app_.add_option(name, value, help);
}

void Options::numbers(const char* name, std::size_t count, const char* help,
                      const std::function<void(std::span<const double>)>& store) {
  word(name, help, [=](const std::string& text) {
    const std::vector<double> values = parse_numbers(name, text);
    if (count != 0 && values.size() != count) {
      throw UsageError(fmt::format("{}='{}' has {} numbers; give {}, with commas between them",
                                   name, text, values.size(), count));
    }
    store(values);
  });
}

void Options::window(const char* name, std::optional<Window>& value, const char* help) {
  numbers(name, 0, help, [name, &value](std::span<const double> sides) {
    for (const double side : sides) {
      if (side != std::floor(side) || side < 1 || side > kMaxWindowSide)
        throw UsageError(
            fmt::format("{} has {}; give whole numbers from 1 to {}", name, side, kMaxWindowSide));
    }
    if (sides.empty() || sides.size() > 2)
      throw UsageError(
          fmt::format("{} has {} numbers; give a side, or WIDTH,HEIGHT", name, sides.size()));
    value = Window(static_cast<int>(sides.front()), static_cast<int>(sides.back()));
  });
}

void Options::rows(const char* name, const char* help,
                   const std::function<void(std::span<const double>)>& store) {
  word(name, help, [=](const std::string& text) {
    for (const std::string& row : CLI::detail::split(text, ';')) store(parse_numbers(name, row));
  });
}

void Options::word(const char* name, const char* help,
                   const std::function<void(const std::string&)>& store) {
  app_.add_option_function<std::string>(name, store, help);
}

Request parse(std::span<const std::unique_ptr<Command>> commands,
              std::span<const std::unique_ptr<Report>> reports, int argc, char** argv) {
  refuse_long_brackets({argv, argv + argc});
  Request request;
  CLI::App app("Fast, exact image operations on GPUs and CPUs.", "subtexel");
  app.set_version_flag("--version", version());
  app.require_subcommand(0, 1);
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 205
  // These versions wrap the footer as prose, which would break its example commands.
  app.get_formatter()->footer_paragraph_width(SIZE_MAX);
#endif
  std::map<const CLI::App*, const Command*> by_parser;
  for (const std::unique_ptr<Command>& command : commands) {
    CLI::App& parser = add_subcommand(app, *command);
    declare_files(parser, request.settings);
    declare_compute(parser, request.settings);
    by_parser[&parser] = command.get();
  }
  std::map<const CLI::App*, const Report*> reports_by_parser;
  for (const std::unique_ptr<Report>& report : reports) {
    CLI::App& parser = add_subcommand(app, *report);
    parser.add_option("path", request.settings.paths, "IN: one file")
        ->required()
        ->expected(1)
        ->allow_extra_args(false)
        ->type_name("");
    declare_palette(parser, request.settings);
    declare_reading(parser, request.settings);
    declare_compute(parser, request.settings);
    reports_by_parser[&parser] = report.get();
  }
  CLI::App& stereo = add_subcommand(app, request.stereo);
  stereo
      .add_option("paths", request.settings.paths,
                  "LEFT RIGHT OUT: files, where OUT is .pfm or KITTI's .png, or else folders")
      ->required()
      ->type_name("");
  stereo.add_option("--format", request.settings.format,
                    "pfm (default) or png, for disparities and depths in folders");
  declare_guards(stereo, request.settings);
  declare_compute(stereo, request.settings);
  CLI::App& info = *app.add_subcommand(
      "info",
      "Print what files' headers say, or without files the version, vector target and GPUs");
  info.add_option("paths", request.settings.paths, "IN...: files or folders")->type_name("");
  info.add_flag("--json", request.settings.json, "Print a line of JSON for each file");
  declare_page(info, request.settings);
  declare_compute(info, request.settings);
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw UsageError("no command was given");
    request.command = by_parser[app.get_subcommands().front()];
    const CLI::Option* invalid = app.get_subcommands().front()->get_option_no_throw("--invalid");
    request.settings.has_invalid = invalid != nullptr && invalid->count() > 0;
    request.settings.reading.page = request.settings.page.value_or(0);
    request.settings.reading.palette = request.settings.palette.value_or(Palette::colors);
    if (request.command != nullptr) request.command->check();
    request.report = reports_by_parser[app.get_subcommands().front()];
    if (request.report != nullptr) request.report->check();
    if (stereo.parsed()) request.stereo.check(request.settings);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return request;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::file) throw;
    throw UsageError(error.what());
  } catch (const std::runtime_error& error) {
    throw UsageError(error.what());
  }
  if (request.settings.threads == 0) request.settings.threads = Context::cpu().threads();
  using enum Request::Action;
  request.action = request.command != nullptr ? process : (stereo.parsed() ? match : describe);
  if (request.report != nullptr) request.action = report;
  return request;
}

}  // namespace subtexel::cli
