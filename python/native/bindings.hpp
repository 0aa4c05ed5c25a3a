// Each of these adds one file's names to the module. The build writes subtexel/_native.pyi from
// them.
#pragma once

#include "keywords.hpp"

namespace subtexel::python {

void bind_arrays(nb::module_& module);
void bind_augment(nb::module_& module);
void bind_cameras(nb::module_& module);
void bind_convert(nb::module_& module);
void bind_encode(nb::module_& module);
void bind_file_batches(nb::module_& module);
void bind_files(nb::module_& module);
void bind_filters(nb::module_& module);
void bind_lut(nb::module_& module);
void bind_pipeline(nb::module_& module);
void bind_preprocess(nb::module_& module);
void bind_resize(nb::module_& module);
void bind_sampling(nb::module_& module);
void bind_stereo(nb::module_& module);
void bind_tensors(nb::module_& module);
void bind_vision(nb::module_& module);
void bind_work(nb::module_& module);

}  // namespace subtexel::python
