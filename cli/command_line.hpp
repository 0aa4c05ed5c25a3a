// The command line's grammar. Only command_line.cpp sees CLI11, which is slow to compile.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "choices.hpp"
#include "command.hpp"
#include "reports.hpp"
#include "settings.hpp"
#include "stereo.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace subtexel::cli {

/// A subcommand declares its options through this class. Each `name` includes its leading dashes.
class Options {
 public:
  explicit Options(CLI::App& app) : app_(app) {}

  void flag(const char* name, bool& value, const char* help);
  void integer(const char* name, std::optional<int>& value, const char* help);
  void integer(const char* name, int& value, const char* help);
  void words(const char* name, std::vector<std::string>& values, const char* help);
  void number(const char* name, std::optional<double>& value, const char* help);
  /// One whole number for both sides, or two with a comma between them.
  void window(const char* name, std::optional<Window>& value, const char* help);
  void invalid(std::optional<double>& value) {
    number("--invalid", value, "The value of a hole, such as 0 or nan, which then weighs nothing");
  }

  void word(const char* name, const char* help,
            const std::function<void(const std::string&)>& store);

  /// Takes `count` numbers with commas between them, or any number of them if `count` is 0.
  void numbers(const char* name, std::size_t count, const char* help,
               const std::function<void(std::span<const double>)>& store);

  /// Lists of numbers with semicolons between them. `store` gets each in turn.
  void rows(const char* name, const char* help,
            const std::function<void(std::span<const double>)>& store);

  /// Takes an enumerator by its name. The help text is `subject` followed by the `offered` names.
  /// `value` is an `Enum` that holds the default, or a std::optional<Enum>.
  template <class Enum, class Value>
  void choice(const char* name, Value& value, const char* subject,
              std::span<const Enum> offered = detail::kEnumerators<Enum>) {
    const std::string help = std::string(subject) + ": " + list_of<Enum>(offered, value);
    word(name, help.c_str(), [name = std::string_view(name), &value](const std::string& text) {
      value = from_name<Enum>(name.substr(0, name.find(',')), text);
    });
  }

 private:
  CLI::App& app_;
};

/// Splits `text` at each `separator`, and trims the spaces around each part.
std::vector<std::string> split(const std::string& text, char separator);

/// Parses numbers with commas between them. Throws a UsageError that names the option `name`.
std::vector<double> parse_numbers(std::string_view name, const std::string& text);

struct Request {
  enum class Action { nothing, describe, process, match, report };
  /// `nothing` means that the help or the version has already been printed.
  Action action = Action::nothing;
  const Command* command = nullptr;
  const Report* report = nullptr;
  StereoCommand stereo;
  Settings settings;
};

/// Throws UsageError.
Request parse(std::span<const std::unique_ptr<Command>> commands,
              std::span<const std::unique_ptr<Report>> reports, int argc, char** argv);

}  // namespace subtexel::cli
