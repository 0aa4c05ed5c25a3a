#include "bindings.hpp"
#include "gil.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

// A step starts with its name, and a list of steps does not.
bool is_step(nb::handle value) {
  return nb::isinstance<nb::str>(value) ||
         (is_list_or_tuple(value) && nb::len(value) > 0 && nb::isinstance<nb::str>(value[0]));
}

void read_affine(nb::handle parts, Step& step) {
  const std::size_t count = nb::len(parts);
  const std::vector<double> numbers =
      count < 2 || count > 4 ? std::vector<double>() : to_numbers({"affine", parts[1]});
  if (numbers.size() != step.coefficients.size()) {
    raise(PyExc_ValueError,
          "the step {!r} is malformed; give ('affine', six coefficients, filter, fill)", parts);
  }
  std::ranges::copy(numbers, step.coefficients.begin());
  if (count > 2) step.filter = from_name<Filter>("filter", to_text({"filter", parts[2]}));
  if (count > 3) step.fill = to_fill({"fill", parts[3]});
}

Step step_of(nb::handle value) {
  if (!is_step(value))
    raise(PyExc_TypeError, "{!r} is not a step; give one such as ('contrast', 1.3)", value);
  const nb::object parts = is_list_or_tuple(value) ? nb::borrow(value) : nb::make_tuple(value);
  Step step{from_name<StepKind>("step", to_text({"step", parts[0]}))};
  if (step.kind == StepKind::affine) {
    read_affine(parts, step);
    return step;
  }
  const bool has_amount = detail::amounts_of(step.kind) > 0;
  if (nb::len(parts) != (has_amount ? 2U : 1U)) {
    raise(PyExc_ValueError, "the step {!r} is malformed; give its name and {} amount", value,
          has_amount ? "one" : "no");
  }
  if (has_amount) step.amount = to_double({std::string(name_of(step.kind)).c_str(), parts[1]});
  return step;
}

std::vector<Step> steps_in(nb::handle list) {
  if (!is_list_or_tuple(list) || (is_step(list) && PyTuple_Check(list.ptr())))
    raise(PyExc_TypeError, "steps has {!r} in place of a list of steps; give a list", list);
  std::vector<Step> steps;
  for (const nb::handle step : list) steps.push_back(step_of(step));
  return steps;
}

// A list of names alone is a list of steps, and any other that starts with a name is one step.
bool is_list_of_steps(nb::handle value) {
  if (!is_list_or_tuple(value) || !is_step(value)) return is_list_or_tuple(value);
  if (PyTuple_Check(value.ptr())) return false;
  for (const nb::handle part : value) {
    if (!is_step(part)) return false;
  }
  return true;
}

void augment_images(const Work& work, const Images& sources, const Images& targets,
                    const Typed<nb::any>& steps) {
  for (const ImageView& source : sources.views) {
    if (source.shape() == sources.shape) continue;
    raise(PyExc_ValueError,
          "the images are {}x{} and {}x{}, but a list gives one batch; resize them first",
          sources.shape.width, sources.shape.height, source.width(), source.height());
  }
  std::vector<std::vector<Step>> lists;
  if (is_list_or_tuple(steps) && nb::len(steps) > 0 && is_list_of_steps(steps[0])) {
    for (const nb::handle list : steps) lists.push_back(steps_in(list));
    if (lists.size() != sources.views.size()) {
      raise(PyExc_ValueError, "steps has {} lists for {} images; give one for each", lists.size(),
            sources.views.size());
    }
  } else {
    lists.push_back(steps_in(steps));
  }
  without_gil([&] { augment(work.context(), sources.views, targets.views, lists); });
}

}  // namespace

void bind_augment(nb::module_& module) { module.def("augment", augment_images); }

}  // namespace subtexel::python
