"""What the calls of Ruby's, Perl's and PHP's libraries do."""

import re

from sigil_hook_cli.guard.languages.library import file_calls as files
from sigil_hook_cli.guard.languages.library import path_calls as paths
from sigil_hook_cli.guard.languages.library import process_calls as processes
from sigil_hook_cli.guard.languages.library import text_calls as texts
from sigil_hook_cli.guard.languages.library.values import External, Value, text_of
from sigil_hook_cli.guard.languages.library.walk import Action, LibraryCall, by_name
from sigil_hook_cli.guard.programs.run import Language


def _open_handle(call: LibraryCall) -> None:
    """Open a file as Perl does: the mode comes before the path, in one argument or two."""
    text = "".join(map(text_of, call.args[1:3]))
    path = re.sub(r"^[+<>\s]*(:[\w()-]+)*", "", text)
    files.open_file(call.with_args(path, "a" if ">" in text[:2] else "r"))
    if text.startswith((">>", "+>>")):
        files.touch(call.with_args(path))
    elif ">" in text[:2] or text.startswith("+<"):
        files.change(call.with_args(path))


def _put_contents(call: LibraryCall) -> None:
    flags = call.given(2)
    appends = isinstance(flags, External) and flags.dotted.endswith("FILE_APPEND")
    files.write(call, appends=appends)


def _temp_name(call: LibraryCall) -> Value:
    return paths.new_folder(call.with_args())


def _expand_path(call: LibraryCall) -> Value:
    return paths.resolve(call.with_args(*call.args[1:2], paths.expand_home(call)))


def _glob(call: LibraryCall) -> Value:
    return paths.matching(call.with_args(paths.expand_home(call)))


_ROWS: dict[Language, dict[Action, str]] = {
    Language.RUBY: {
        files.read: "File.read File.readlines File.binread File.foreach IO.read IO.readlines",
        files.write: "File.write File.binwrite IO.write",
        files.change: "File.truncate",
        files.touch: "FileUtils.touch",
        files.delete_empty: "Dir.rmdir Dir.delete FileUtils.rmdir",
        files.open_file: "open File.open File.new URI.open",
        files.delete_files: "File.delete File.unlink FileUtils.rm FileUtils.rm_f",
        files.delete_trees: """*.rm_rf *.rm_r FileUtils.rmtree *.remove_dir *.remove_entry
            *.remove_entry_secure""",
        files.copy: "FileUtils.cp FileUtils.cp_r FileUtils.copy",
        files.link: "File.symlink FileUtils.ln_s FileUtils.ln_sf",
        files.move: "File.rename FileUtils.mv FileUtils.move",
        files.permit_after_mode: "File.chmod FileUtils.chmod FileUtils.chmod_R",
        processes.start_words: "system exec spawn Kernel.system IO.popen *.capture2 *.capture3",
        files.fetch: "HTTP.get HTTP.post",
        processes.evaluate: "eval instance_eval",
        processes.query: "*.execute",
        files.change_folder: "Dir.chdir FileUtils.cd",
        paths.working_folder: "Dir.pwd Dir.getwd",
        paths.home: "Dir.home",
        paths.temp_folder: "Dir.tmpdir",
        _temp_name: "Dir.mktmpdir",
        processes.get_variable: "ENV.fetch",
        _expand_path: "File.expand_path",
        paths.matching: "Dir.glob",
        texts.same: "File.realpath URI URI.parse Pathname.new",
        paths.join: "File.join",
        paths.parent_or_dot: "File.dirname",
    },
    Language.PERL: {
        files.read: "*.read_file *.read_text",
        files.write: "*.write_file *.write_text",
        _open_handle: "open",
        files.delete_files: "unlink",
        files.delete_empty: "rmdir",
        files.change: "truncate",
        files.delete_trees: "*.rmtree *.remove_tree",
        files.copy: "copy",
        files.move: "rename move",
        files.permit_after_mode: "chmod",
        processes.start_words: "system exec",
        files.fetch: "get Simple.get",
        processes.evaluate: "eval",
        files.change_folder: "chdir",
        paths.working_folder: "*.getcwd *.cwd",
        _temp_name: "*.tempdir",
        _glob: "glob",
        paths.join: "*.catfile *.catdir",
    },
    Language.PHP: {
        files.read: "file_get_contents readfile file parse_ini_file",
        _put_contents: "file_put_contents",
        files.open_file: "fopen",
        files.delete_file: "unlink",
        files.delete_empty: "rmdir",
        files.copy: "copy",
        files.link: "symlink",
        files.move: "rename",
        files.permit: "chmod chown",
        processes.start: "system exec shell_exec passthru popen proc_open",
        processes.evaluate: "eval",
        processes.query: "*.query",
        files.change_folder: "chdir",
        paths.working_folder: "getcwd",
        paths.temp_folder: "sys_get_temp_dir",
        _temp_name: "tempnam",
        processes.get_variable: "getenv",
        paths.matching: "glob",
        texts.same: "realpath",
        paths.parent_or_dot: "dirname",
    },
}
_COMMON = {
    "<command>": processes.start,
    **by_name({texts.same: "to_s strip chomp read sort"}, "<any>."),
}

CALLS = {language: by_name(rows) | _COMMON for language, rows in _ROWS.items()}
