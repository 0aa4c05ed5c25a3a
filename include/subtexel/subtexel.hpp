// Everything in the core library. Files are in <subtexel/io.hpp>, a separate library target.
#pragma once

#include "subtexel/blur.hpp"
#include "subtexel/context.hpp"
#include "subtexel/convert.hpp"
#include "subtexel/correlate.hpp"
#include "subtexel/error.hpp"
#include "subtexel/image.hpp"
#include "subtexel/info.hpp"
#include "subtexel/integral.hpp"
#include "subtexel/lut.hpp"
#include "subtexel/names.hpp"
#include "subtexel/rank.hpp"
#include "subtexel/resize.hpp"
#include "subtexel/sample.hpp"
#include "subtexel/sobel.hpp"
#include "subtexel/view.hpp"
#include "subtexel/warp.hpp"
