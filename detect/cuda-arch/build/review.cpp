#include "build/review.hpp"

#include "base/terminal.hpp"
#include "binary/loader.hpp"
#include "env/disk.hpp"
#include "report/advice.hpp"
#include "verdict/vendor.hpp"

namespace cuda_arch {
namespace {

template <typename Range, typename Test>
bool some(const Range& range, Test test) {
  return std::any_of(range.begin(), range.end(), test);
}

// -arch=sm_90a adds plain PTX.
bool is_only_variants(const List& list) {
  return !list.empty() && !some(list, [&](const Code& code) {
    const auto is_its_variant = [&](const Code& other) {
      return other.capability == code.capability && other.variant != Variant::plain;
    };
    return code.variant == Variant::plain &&
           (code.kind == Kind::sass || !some(list, is_its_variant));
  });
}

// Others' libraries have parts for other GPUs, which only `check`'s rule can tell from old objects.
bool is_all_built_here(const Judgement& judgement, const Journal& journal) {
  const auto is_ours = [&](const Group& group) {
    return some(journal.calls, [&](const NvccCall& call) {
      return std::includes(call.given.begin(), call.given.end(), group.list.begin(),
                           group.list.end());
    });
  };
  const auto is_public = [&](const Group& group) {
    return is_for_the_public(group.list) && !is_ours(group);
  };
  return some(judgement.loading, is_ours) && !some(judgement.loading, is_public);
}

bool has_list(const Problem& problem, const List& list) {
  return some(problem.groups, [&](const Group& group) { return group.list == list; });
}

// What is wrong with the object, if it is the same as with the program.
const Problem* shared_problem(const File& object, const Problem& problem) {
  for (const Judgement& judgement : object.judgements)
    for (const Problem& own : judgement.problems)
      if (some(own.groups, [&](const Group& group) { return has_list(problem, group.list); }))
        return &own;
  return nullptr;
}

bool has_capability(const Gpus& gpus, int capability) {
  return some(gpus, [&](const Gpu& gpu) { return gpu.capability == capability; });
}

// Two builds in one folder, for different GPUs, each see the files of the other.
bool is_neighbours(const File& file, const Journal& journal, const Gpus& gpus) {
  const auto is_for_us = [&](const auto& image) {
    return has_capability(gpus, image.first.capability);
  };
  if (some(file.images, is_for_us) ||
      std::count(journal.linked.begin(), journal.linked.end(), file.path) ||
      some(journal.calls, [&](const NvccCall& call) { return call.output == file.path; }))
    return false;
  return some(journal.neighbours, [&](const Request& neighbour) {
    const auto is_not_theirs = [&](const auto& image) {
      return !has_capability(neighbour.gpus, image.first.capability);
    };
    return lies_in(file.path, neighbour.folder) && !some(file.images, is_not_theirs);
  });
}

class Reviewer {
public:
  Review review;

  Reviewer(const Journal& calls, const Gpus& wanted, const Strings& reasons)
      : journal(calls), gpus(wanted), tolerated(reasons) {}

  void judge_files(const Strings& paths) {
    const Survey found = survey_found(paths, gpus, show_progress);
    clear_progress();
    review.driver = std::max(review.driver, oldest_driver_for(found));
    for (const auto* unjudged : {&found.errors, &found.unread})
      for (const Unreadable& file : *unjudged)
        review.notes.push_back(shown_path(file.path) + " was not judged: " + file.cause + ".");
    for (const File& file : found.files)
      judge_file(file);
  }

  // As in the module, a part for other GPUs is an error only if nothing else was built.
  void settle_other_gpus() {
    for (const Misfit& misfit : for_other_gpus) {
      if (review.loading.empty() && review.misfits.empty())
        review.misfits.push_back(misfit);
      else
        add_once(review.notes, shown_path(misfit.file.path) + " has code only for " +
                                   spelled(built_for(misfit.problem)) + ", and does not run on " +
                                   misfit.gpu.str() + ".");
    }
  }

private:
  const Journal& journal;
  const Gpus& gpus;
  const Strings& tolerated;
  std::vector<Misfit> for_other_gpus;

  void judge_file(const File& file) {
    const auto has_problems = [](const Judgement& each) { return !each.problems.empty(); };
    if (some(file.judgements, has_problems) && is_neighbours(file, journal, gpus)) {
      review.notes.push_back(shown_path(file.path) + " was not judged: another `cuda-arch build` " +
                             "was at work here, for the GPU that it suits.");
      return;
    }
    const size_t before = review.misfits.size();
    bool loads = true;
    for (size_t i = 0; i < gpus.size(); ++i) {
      const Judgement& judgement = file.judgements[i];
      loads = loads && judgement.verdict != Verdict::none && judgement.verdict != Verdict::fails;
      for (const Problem& problem : judgement.problems)
        if (!std::count(tolerated.begin(), tolerated.end(), name(problem.reason)))
          judge_problem({file, gpus[i], problem, Misfit::Origin::unseen, {}}, judgement);
    }
    if (loads && review.misfits.size() == before)
      review.loading.push_back(file.path);
  }

  void judge_problem(Misfit misfit, const Judgement& judgement) {
    const bool is_lenient =
        judgement.verdict == Verdict::partial && !is_all_built_here(judgement, journal);
    Groups blamed;
    Groups variants;
    for (const Group& group : misfit.problem.groups) {
      if (misfit.problem.reason == Outcome::not_covered && is_only_variants(group.list))
        variants.push_back(group);
      else if (group.needed || !is_lenient)
        blamed.push_back(group);
    }
    if (!blamed.empty() || misfit.problem.groups.empty()) {
      misfit.problem.groups = blamed;
      const auto gave_it = [&](const NvccCall& call) {
        return has_list(misfit.problem, call.given);
      };
      if (blamed.empty() || some(journal.calls, gave_it))
        misfit.origin = Misfit::Origin::forced;
      review.misfits.push_back(misfit);
    } else if (judgement.verdict == Verdict::fails) {
      misfit.origin = Misfit::Origin::left_alone;
      for_other_gpus.push_back(misfit);
    } else if (!is_lenient) {
      note_variants(misfit.file, variants);
    }
  }

  // An earlier run for a Hopper may have cut an object's list down to 90a.
  void note_variants(const File& file, const Groups& groups) {
    for (const Group& group : groups) {
      const auto left_it_alone = [&](const NvccCall& call) {
        const auto is_in_list = [&](const Code& code) { return group.list.count(code) != 0; };
        return call.given.empty() && some(call.asked, is_in_list);
      };
      if (!some(journal.calls, left_it_alone))
        add_once(review.notes, "Part of " + shown_path(file.path) + " is only for " +
                                   spelled(group.list) +
                                   ", and was not compiled now. If it dates from a build for " +
                                   "another GPU, build afresh.");
    }
  }
};

void find_old_objects(std::vector<Misfit>& misfits, const Strings& old_objects, const Gpus& gpus) {
  const Survey old = survey_found(old_objects, gpus, show_progress);
  clear_progress();
  for (Misfit& misfit : misfits) {
    const Strings& kernels = misfit.problem.kernels;
    const auto is_linked = [&](const std::string& kernel) {
      return std::count(kernels.begin(), kernels.end(), kernel);
    };
    Strings alike;
    const Problem* proof = nullptr;
    for (const File& object : old.files)
      if (const Problem* problem = shared_problem(object, misfit.problem)) {
        alike.push_back(shown_path(object.path));
        // A problem names only its first kernels, and a linker takes any members of an archive.
        if (some(problem->kernels, is_linked) ||
            (!proof && object.format == Format::static_archive))
          proof = problem;
      }
    if (proof && misfit.origin != Misfit::Origin::left_alone) {
      std::sort(alike.begin(), alike.end());
      misfit.origin = Misfit::Origin::old_objects;
      misfit.old_objects = alike;
      misfit.problem.kernels = proof->kernels; // without those of what was left alone
      misfit.problem.origins.clear();
    }
  }
}

// The shared libraries that new files need and the command did not write, by their paths.
std::map<std::string, std::string> users_of_old_libraries(const Strings& linked) {
  const std::set<std::string> written(linked.begin(), linked.end());
  std::set<std::string> seen;
  std::map<std::string, std::string> users;
  for (const std::string& path : linked)
    for (const Library& library : shared_libraries(path))
      if (!library.path.empty() && seen.insert(library.path).second &&
          !is_system_library(library.name) && !is_nvidias(library.path))
        if (const std::string real = resolved(library.path).string(); !written.count(real))
          users.emplace(real, path);
  return users;
}

// Judges sets of files, each by itself.
class Reviews {
public:
  Reviews(const Journal& calls, const Gpus& wanted, const Strings& reasons)
      : journal(calls), gpus(wanted), tolerated(reasons) {}

  Review of(const Strings& paths) const {
    Reviewer reviewer(journal, gpus, tolerated);
    reviewer.judge_files(paths);
    return reviewer.review;
  }

  Review of_linked(const Strings& paths, const Strings& old_objects) const {
    Reviewer reviewer(journal, gpus, tolerated);
    reviewer.judge_files(paths);
    reviewer.settle_other_gpus();
    if (!reviewer.review.misfits.empty())
      find_old_objects(reviewer.review.misfits, old_objects, gpus);
    return reviewer.review;
  }

  void add_old_libraries(Review& review, const Strings& linked) const {
    const std::map<std::string, std::string> users = users_of_old_libraries(linked);
    Strings libraries;
    for (const auto& [library, user] : users)
      libraries.push_back(library);
    for (Misfit& misfit : of(libraries).misfits) {
      misfit.origin = Misfit::Origin::old_library;
      misfit.file.needed_by = shown_path(users.at(misfit.file.path));
      review.misfits.push_back(misfit);
    }
  }

  // Cubins and PTX come in sets, and --keep leaves them behind, so one alone proves little.
  void add_device_files(Review& review, const Strings& paths) const {
    for (const Misfit& misfit : of(paths).misfits) {
      const bool is_not_covered = misfit.problem.reason == Outcome::not_covered;
      if (misfit.file.format == Format::fatbin ||
          (misfit.origin == Misfit::Origin::forced && !is_not_covered))
        review.misfits.push_back(misfit);
      else if (is_not_covered)
        add_once(review.notes, shown_path(misfit.file.path) + " is only for " +
                                   spelled(built_for(misfit.problem)) + ", and does not load on " +
                                   misfit.gpu.str() + ".");
    }
  }

  // Objects count only where no program tells more.
  Earlier earlier(const Compiled& left, const Review& now) const {
    Strings programs = left.linked;
    programs.insert(programs.end(), left.device.begin(), left.device.end());
    Review old = of(programs);
    if (old.loading.empty() && old.misfits.empty() && now.loading.empty() && now.misfits.empty())
      old = of(left.objects);
    Earlier found{old.loading, {}, ""};
    for (const Misfit& misfit : old.misfits)
      if (!some(now.misfits,
                [&](const Misfit& told) { return told.file.path == misfit.file.path; })) {
        add_once(found.stale, misfit.file.path);
        found.reason = name(misfit.problem.reason);
      }
    return found;
  }

private:
  const Journal& journal;
  const Gpus& gpus;
  const Strings& tolerated;
};

} // namespace

Review review_outputs(const Outputs& outputs, const Journal& journal, const Gpus& gpus,
                      const Strings& tolerated) {
  const Reviews reviews(journal, gpus, tolerated);
  Review review = reviews.of_linked(outputs.written.linked, outputs.old_objects);
  review.gpus = gpus;
  review.wrote_code = !review.loading.empty();
  reviews.add_old_libraries(review, outputs.written.linked);
  if (review.misfits.empty()) { // what escaped the hook may not have been linked yet
    const Review objects = reviews.of(outputs.written.objects);
    review.misfits = objects.misfits;
    review.driver = std::max(review.driver, objects.driver);
    review.wrote_code = review.wrote_code || !objects.loading.empty();
    reviews.add_device_files(review, outputs.written.device);
  }
  review.earlier = reviews.earlier(outputs.left, review);
  for (const std::string& folder : outputs.unfinished)
    review.notes.push_back(
        "Not all of " + folder +
        " was searched, as it is too large. Judge what was built with `cuda-arch check PATH`.");
  return review;
}

} // namespace cuda_arch
