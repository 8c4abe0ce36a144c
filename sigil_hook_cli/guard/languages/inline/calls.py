"""The calls that matter in each language. `*.name` is that name on any receiver."""

from functools import cache

from sigil_hook_cli.guard.inline.actions import Action, Actions, table

_ROWS: dict[str, dict[Action, str]] = {
    "python": {
        Actions.open: "open io.open codecs.open gzip.open",
        Actions.read_dotenv: "dotenv.dotenv_values dotenv.get_key",
        Actions.write: "os.truncate",
        Actions.delete: "os.remove os.unlink",
        Actions.delete_tree: "shutil.rmtree",
        Actions.copy: "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree",
        Actions.link: "os.symlink os.link",
        Actions.move: "shutil.move os.rename os.renames os.replace",
        Actions.permit: "os.chmod os.chown shutil.chown",
        Actions.shell: """os.system os.popen subprocess.run subprocess.call subprocess.Popen
            subprocess.check_call subprocess.check_output subprocess.getoutput pty.spawn
            subprocess.getstatusoutput asyncio.create_subprocess_shell pexpect.run pexpect.spawn""",
        Actions.shell_or_program: "asyncio.create_subprocess_exec",
        Actions.replace_process: "os.execv os.execve os.execvp os.execvpe",
        Actions.fetch: """*.urlopen requests.get requests.post requests.put requests.patch
            httpx.get httpx.post httpx.put""",
        Actions.fetch_to_file: "*.urlretrieve",
        Actions.evaluate: "exec eval",
        Actions.connect: "sqlite3.connect duckdb.connect *.create_engine",
        Actions.query: "*.execute *.executescript *.exec_driver_sql",
        Actions.drop_data: "*.flushall *.flushdb *.drop_database",
        Actions.change_folder: "os.chdir",
        Actions.cwd: "os.getcwd Path.cwd",
        Actions.home: "Path.home",
        Actions.temp_folder: "tempfile.gettempdir",
        Actions.temp_name: """tempfile.mkdtemp tempfile.mktemp tempfile.mkstemp
            tempfile.TemporaryDirectory tempfile.NamedTemporaryFile""",
        Actions.some_name: "os.getpid time.time uuid.uuid4 path.basename",
        Actions.variable: "os.getenv environ.get",
        Actions.same: """str sorted list tuple set reversed compile os.fspath path.expanduser
            path.abspath path.realpath path.normpath glob.glob glob.iglob request.Request
            base64.b64decode sqlalchemy.text textwrap.dedent shlex.quote""",
        Actions.resolve: "path.join Path pathlib.Path pathlib.PosixPath pathlib.PurePath",
        Actions.parent: "path.dirname",
        Actions.listing: "os.listdir",
        Actions.children: "os.scandir",
    },
    "javascript": {
        Actions.read: """*.readFile *.readFileSync *.createReadStream *.readTextFile
            *.readTextFileSync Bun.file""",
        Actions.write: """*.writeFile *.writeFileSync *.appendFile *.appendFileSync Bun.write
            *.createWriteStream *.writeTextFile *.writeTextFileSync *.truncateSync fs.truncate
            *.outputFileSync""",
        Actions.open: "*.openSync fs.open promises.open",
        Actions.delete: """*.rm *.rmSync *.rmdir *.rmdirSync *.unlink *.unlinkSync Deno.remove
            Deno.removeSync""",
        Actions.delete_tree: """rimraf rimraf.sync *.rimrafSync fs-extra.remove
            fs-extra.removeSync *.emptyDirSync""",
        Actions.copy: "*.copyFile *.copyFileSync *.cpSync fs.cp promises.cp *.copySync",
        Actions.link: "*.symlink *.symlinkSync *.linkSync",
        Actions.move: "*.rename *.renameSync *.moveSync",
        Actions.permit: "*.chmod *.chmodSync *.chown *.chownSync",
        Actions.shell: """exec child_process.exec *.execSync *.spawn *.spawnSync *.execFile
            *.execFileSync""",
        Actions.fetch: "fetch https.get http.get axios.get axios.post",
        Actions.evaluate: "eval Function *.runInThisContext *.runInNewContext",
        Actions.connect: "*.Database *.DatabaseSync better-sqlite3",
        Actions.query: "*.query *.$executeRawUnsafe db.exec db.run",
        Actions.drop_data: "*.dropDatabase *.flushall *.flushAll *.flushdb *.flushDb",
        Actions.change_folder: "process.chdir Deno.chdir",
        Actions.cwd: "process.cwd Deno.cwd",
        Actions.home: "*.homedir",
        Actions.temp_folder: "*.tmpdir",
        Actions.temp_name: "*.mkdtemp *.mkdtempSync *.makeTempDir *.makeTempDirSync",
        Actions.some_name: "Date.now *.randomUUID path.basename",
        Actions.variable: "env.get",
        Actions.same: "String path.normalize *.realpathSync *.globSync glob.sync",
        Actions.join: "join path.join",
        Actions.resolve: "resolve path.resolve",
        Actions.parent: "dirname path.dirname",
        Actions.listing: "*.readdirSync *.readdir",
    },
    "ruby": {
        Actions.read: "File.read File.readlines File.binread File.foreach IO.read IO.readlines",
        Actions.write: "File.write File.binwrite IO.write File.truncate FileUtils.touch",
        Actions.open: "open File.open File.new URI.open",
        Actions.delete_each: "File.delete File.unlink FileUtils.rm FileUtils.rm_f",
        Actions.delete_tree: """*.rm_rf *.rm_r FileUtils.rmtree *.remove_dir *.remove_entry
            *.remove_entry_secure""",
        Actions.copy: "FileUtils.cp FileUtils.cp_r FileUtils.copy",
        Actions.link: "File.symlink FileUtils.ln_s FileUtils.ln_sf",
        Actions.move: "File.rename FileUtils.mv FileUtils.move",
        Actions.permit_mode_first: "File.chmod FileUtils.chmod FileUtils.chmod_R",
        Actions.shell_or_program: "system exec spawn Kernel.system IO.popen *.capture2 *.capture3",
        Actions.fetch: "HTTP.get HTTP.post",
        Actions.evaluate: "eval instance_eval",
        Actions.query: "*.execute",
        Actions.change_folder: "Dir.chdir FileUtils.cd",
        Actions.cwd: "Dir.pwd Dir.getwd",
        Actions.home: "Dir.home",
        Actions.temp_folder: "Dir.tmpdir",
        Actions.temp_name: "Dir.mktmpdir",
        Actions.variable: "ENV.fetch",
        Actions.same: "File.expand_path File.realpath Dir.glob URI URI.parse Pathname.new",
        Actions.join: "File.join",
        Actions.parent: "File.dirname",
    },
    "perl": {
        Actions.read: "*.read_file *.read_text",
        Actions.write: "*.write_file *.write_text",
        Actions.open_handle: "open",
        Actions.delete_each: "unlink",
        Actions.delete_tree: "*.rmtree *.remove_tree",
        Actions.copy: "copy",
        Actions.move: "rename move",
        Actions.permit_mode_first: "chmod",
        Actions.shell_or_program: "system exec",
        Actions.fetch: "get Simple.get",
        Actions.evaluate: "eval",
        Actions.change_folder: "chdir",
        Actions.cwd: "*.getcwd *.cwd",
        Actions.temp_name: "*.tempdir",
        Actions.same: "glob",
        Actions.join: "*.catfile *.catdir",
    },
    "php": {
        Actions.read: "file_get_contents readfile file parse_ini_file",
        Actions.write: "file_put_contents",
        Actions.open: "fopen",
        Actions.delete: "unlink",
        Actions.copy: "copy",
        Actions.link: "symlink",
        Actions.move: "rename",
        Actions.permit: "chmod chown",
        Actions.shell: "system exec shell_exec passthru popen proc_open",
        Actions.evaluate: "eval",
        Actions.query: "*.query",
        Actions.change_folder: "chdir",
        Actions.cwd: "getcwd",
        Actions.temp_folder: "sys_get_temp_dir",
        Actions.temp_name: "tempnam",
        Actions.variable: "getenv",
        Actions.same: "realpath glob",
        Actions.parent: "dirname",
    },
}


def action_for(language: str, dotted: str) -> Action | None:
    """The last two parts of a name decide, so `os.path.join` is `path.join`."""
    calls = _calls(language)
    parts = dotted.rsplit(".", 2)
    return calls.get(".".join(parts[-2:])) or calls.get(f"*.{parts[-1]}")


@cache
def _calls(language: str) -> dict[str, Action]:
    return table(_ROWS[language])
