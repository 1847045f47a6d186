// Completion scripts. The one for bash needs nothing but bash.
#include "formatting.hpp"
#include "manual.hpp"

namespace cli {
namespace {

using Kind = Values::Kind;

std::string words_of(const Values& values) {
  switch (values.kind) {
    case Kind::algorithms: return joined(all_names(manylane_algorithm_list), " ");
    case Kind::backends: return joined(all_names(manylane_backend_list), " ") + " cpu hybrid auto";
    default: return std::string(values.words);
  }
}

std::vector<std::string> spellings(const Option& option) {
  std::vector<std::string> names = {std::string("--") + option.name};
  if (option.letter != 0) names.push_back({'-', option.letter});
  return names;
}

std::string bash_offer(const Values& values) {
  return values.kind == Kind::files ? "files=1" : "words='" + words_of(values) + "'";
}

std::string bash_cases(const Command& command) {
  const std::string name(command.name);
  std::string cases;
  std::vector<std::string> options;
  for (const Option& option : command.options) {
    options.push_back(spellings(option)[0]);
    if (option.argument.empty()) continue;
    std::vector<std::string> patterns = spellings(option);
    for (std::string& pattern : patterns) pattern = name + ',' + pattern + ",*";
    cases += "    " + joined(patterns, " | ") + ") " + bash_offer(option.values) + " ;;\n";
  }
  return cases + "    " + name + ",*,-*) words='" + joined(options, " ") + "' ;;\n    " + name +
         ",*) " + bash_offer(command.operands) + " ;;\n";
}

std::string zsh_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text)
    quoted += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  return quoted += '\'';
}

std::string zsh_action(const Values& values) {
  if (values.kind == Kind::nothing) return " ";
  return values.kind == Kind::files ? "_files" : '(' + words_of(values) + ')';
}

std::string zsh_case(const Command& command) {
  std::string text = "    " + std::string(command.name) + ") _arguments -s -S";
  for (const Option& option : command.options) {
    for (std::string spec : spellings(option)) {
      const bool has_value = !option.argument.empty();
      if (has_value) spec += spec.starts_with("--") ? '=' : '+';
      spec.append("[").append(option.help).append("]");
      if (has_value) spec.append(":").append(option.argument) += ':' + zsh_action(option.values);
      text += " \\\n      " + zsh_quoted(spec);
    }
  }
  if (command.most_operands > 0) {
    text += " \\\n      " + zsh_quoted("*:operand:" + zsh_action(command.operands));
  }
  return text + " ;;\n";
}

}  // namespace

std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names.append(command.name) += ' ';
    cases += bash_cases(command);
  }
  return R"sh(_manylane() {
  local command=${COMP_WORDS[1]} current=${COMP_WORDS[COMP_CWORD]}
  local previous=${COMP_WORDS[COMP_CWORD - 1]} words= files=
  # bash makes three words of --option=value.
  [[ $current == = ]] && current=
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  ((COMP_CWORD == 1)) && command=
  case $command,$previous,$current in
    ,*) words=')sh" +
         names + "--help --version' ;;\n" + cases + R"sh(  esac
  if [[ $files ]]; then
    compopt -o default
    COMPREPLY=()
  else
    COMPREPLY=($(compgen -W "$words" -- "$current"))
  fi
}
complete -F _manylane manylane
)sh";
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names +=
        "    " + zsh_quoted(std::string(command.name) + ':' + std::string(command.summary)) + '\n';
    cases += zsh_case(command);
  }
  return "#compdef manylane\n\nif ((CURRENT == 2)); then\n  local -a subcommands=(\n" + names +
         "  )\n  _describe command subcommands\nelse\n  shift words\n  ((CURRENT--))\n"
         "  case $words[1] in\n" +
         cases + "  esac\nfi\n";
}

}  // namespace cli
