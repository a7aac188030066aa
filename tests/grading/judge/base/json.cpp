// All of the judge's JSON is in this one file, because the library is slow to compile.
#include <nlohmann/json.hpp>
#include <sstream>

#include "log.h"
#include "verdict.h"

namespace grading {
namespace {

using Json = nlohmann::json;

constexpr int kVerdictFormat = 1;

// Part of the path of every adapter.
constexpr const char* kAdapterFolder = "grading/adapters/";
#if !__has_include("../../../grading/adapters/matrix_product.cu")
#error "the adapters have moved: change kAdapterFolder"
#endif

// A line of an adapter would mean nothing to a student.
Place read_place(const Json& json, const std::string& prefix = "") {
  const std::string file = json.value(prefix + "file", "");
  if (file.find(kAdapterFolder) != std::string::npos) return {};
  return {file, json.value(prefix + "line", 0)};
}

Finding read_finding(const Json& json) {
  Finding finding{json.at("kind"), read_place(json), json.at("message")};
  for (const Json& note : json.value("notes", Json::array())) {
    finding.notes.push_back({read_place(note), note.at("message")});
  }
  finding.is_error = json.at("severity") == "error";
  return finding;
}

Event read_event(const Json& json) {
  Event event;
  event.type = json.at("event");
  event.place = read_place(json);
  for (const auto& field : json.items()) {
    if (field.value().is_number()) event.numbers[field.key()] = field.value();
  }
  event.kernel = json.value("signature", "");
  event.name = json.value("name", "");
  event.kernel_place = read_place(json, "kernel_");
  event.grid = json.value("grid", event.grid);
  event.block = json.value("block", event.block);
  for (const Json& line : json.value("lines", Json::array())) {
    event.lines.push_back({read_place(line), line.at("space") == "shared", line.at("store"),
                           line.at("width"), line.at("requests"), line.at("bytes"), line.at("cost"),
                           line.at("ideal_cost")});
  }
  for (const Json& line : json.value("atomic_lines", Json::array())) {
    event.atomic_lines.push_back({read_place(line), line.at("space") == "shared",
                                  line.at("operations"), line.at("requests"), line.at("cost"),
                                  line.at("ideal_cost")});
  }
  return event;
}

void add_to_log(const Json& json, Log& log) {
  const std::string type = json.at("event");
  if (type == "finding") {
    log.findings.push_back(read_finding(json));
  } else if (type == "remark") {
    log.remarks.push_back(read_finding(json));
  } else if (type == "unsupported") {
    log.unsupported = Finding{"unsupported", read_place(json), json.at("message")}.to_text();
  } else if (type == "checkpoint") {
    // The last one counts: it closes the call.
    log.host_steps = json.at("host_steps");
    log.host_bytes = json.at("host_bytes");
    log.returned_with_work_pending = json.at("pending_work");
    log.host_traffic = {json.at("host_operand_bytes"), json.at("host_fetched_bytes"),
                        json.at("host_given_bytes"), read_place(json)};
  } else {
    log.events.push_back(read_event(json));
  }
}

Json write_note(const Place& place, const std::string& message) {
  return {{"file", place.file}, {"line", place.line}, {"message", message}};
}

Json write_findings(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Json json = write_note(finding.place, finding.message);
    json["kind"] = finding.kind;
    json["notes"] = Json::array();
    for (const Note& note : finding.notes) {
      json["notes"].push_back(write_note(note.place, note.message));
    }
    json["text"] = finding.to_text();
    list.push_back(json);
  }
  return list;
}

Json write_stage(const StageVerdict& stage) {
  Json json = {{"number", stage.number},
               {"status", name_of(stage.status)},
               {"reason", stage.reason},
               {"needs_cpu_backend", stage.needs_cpu_backend},
               {"passed_checks", stage.passed_checks},
               {"warnings", write_findings(stage.warnings)},
               {"kernels", stage.kernels},
               {"failure", nullptr}};
  if (!stage.hidden_checks.empty()) json["hidden_checks"] = stage.hidden_checks;
  if (stage.is_only_hidden) json["only_hidden"] = true;
  if (stage.failure) {
    json["failure"] = {
        {"check", stage.failed_check},    {"file", stage.file},
        {"shape", stage.shape},           {"findings", write_findings(stage.failure->findings)},
        {"cells", stage.failure->cells},  {"output", stage.output},
        {"text", to_text(*stage.failure)}};
    if (stage.failure->was_killed) json["failure"]["killed"] = true;
  }
  return json;
}

}  // namespace

Log parse_log(const std::string& report) {
  Log log;
  std::istringstream lines(report);
  for (std::string line; std::getline(lines, line);) {
    try {
      add_to_log(Json::parse(line), log);
    } catch (const Json::exception&) {
      // A runner that is ended in the middle of a line leaves half of one.
      if (!lines.eof()) fail("crash", "your code damaged the back end's record of the run");
    }
  }
  return log;
}

std::string to_json(const Verdict& verdict) {
  Json json = {{"format", kVerdictFormat},
               {"lab", verdict.lab},
               {"backend", verdict.backend},
               {"device", verdict.device},
               {"seed", verdict.seed},
               {"broken", verdict.broken},
               {"seen_by_nvcc", verdict.seen_by_nvcc},
               {"waste", verdict.waste ? write_findings({*verdict.waste})[0] : Json()},
               {"stages", Json::array()}};
  for (const StageVerdict& stage : verdict.stages) json["stages"].push_back(write_stage(stage));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace grading
