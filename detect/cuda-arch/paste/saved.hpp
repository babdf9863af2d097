// Text as people save it: with banners, prompts and log lines, and a label from srun or pdsh on
// each line. The module's declared/SavedText.cmake does the same.
#pragma once

#include "base/text.hpp"

namespace cuda_arch {

// UTF-8 with plain line ends and spaces. Of UTF-16, which Windows PowerShell's > writes, only the
// ASCII in it is sure to be kept.
std::string plain_text(const std::string& bytes);

// The label of "node1: text", or nothing.
Text label_of(Text line);

// The text without its lines' labels, and with each label's lines together: nodes print at the same
// time. A label is one that stands before a machine somewhere. Lines with another, such as srun's
// own, go first; those without any stay with the last.
std::string sort_by_label(Text text);

struct Objects {
  Strings machines; // as JSON, with each number as a string
  std::string rest; // the text around the objects
};

// The JSON objects in a text. One without any of a machine's keys is taken for a line of a log.
Objects split_objects(Text text);

} // namespace cuda_arch
