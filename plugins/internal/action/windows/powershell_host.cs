// The host of win_powershell's runspace: it keeps what a script shows, and refuses to
// prompt. Windows PowerShell compiles C# 5, and nothing newer.
using System;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Globalization;
using System.IO;
using System.Management.Automation;
using System.Management.Automation.Host;
using System.Security;

namespace Drover
{
    public class ScriptHost : PSHost
    {
        public readonly StringWriter Out = new StringWriter(), Err = new StringWriter();
        public int ExitCode;
        readonly Screen screen = new Screen();
        readonly Guid id = Guid.NewGuid();

        public override string Name { get { return "drover"; } }
        public override Version Version { get { return new Version(1, 0); } }
        public override Guid InstanceId { get { return id; } }
        public override CultureInfo CurrentCulture { get { return CultureInfo.CurrentCulture; } }
        public override CultureInfo CurrentUICulture { get { return CultureInfo.CurrentUICulture; } }
        public override PSHostUserInterface UI { get { return new Recorder { Host = this }; } }
        public override void SetShouldExit(int code) { ExitCode = code; }
        public override void EnterNestedPrompt() { throw Unattended(); }
        public override void ExitNestedPrompt() { }
        public override void NotifyBeginApplication() { }
        public override void NotifyEndApplication() { }

        // Any but a RuntimeException would end the process, if the script's own parameter is asked for.
        static Exception Unattended()
        {
            return new HostException("The script asked a question, and no one is there to answer. Give the value as a parameter, or pass -Confirm:$false.");
        }

        // A console that shows nothing, so that Clear-Host or a new title is no error.
        class Screen : PSHostRawUserInterface
        {
            public Screen() { BufferSize = WindowSize = MaxWindowSize; }

            public override ConsoleColor ForegroundColor { get; set; }
            public override ConsoleColor BackgroundColor { get; set; }
            public override Coordinates CursorPosition { get; set; }
            public override Coordinates WindowPosition { get; set; }
            public override int CursorSize { get; set; }
            public override Size BufferSize { get; set; }
            public override Size WindowSize { get; set; }
            public override string WindowTitle { get; set; }
            public override Size MaxWindowSize { get { return new Size(120, 50); } }
            public override Size MaxPhysicalWindowSize { get { return MaxWindowSize; } }
            public override bool KeyAvailable { get { return false; } }
            public override KeyInfo ReadKey(ReadKeyOptions options) { throw Unattended(); }
            public override void FlushInputBuffer() { }
            public override BufferCell[,] GetBufferContents(Rectangle area) { return new BufferCell[0, 0]; }
            public override void SetBufferContents(Rectangle area, BufferCell fill) { }
            public override void SetBufferContents(Coordinates origin, BufferCell[,] contents) { }
            public override void ScrollBufferContents(Rectangle source, Coordinates destination, Rectangle clip, BufferCell fill) { }
        }

        class Recorder : PSHostUserInterface
        {
            public ScriptHost Host;

            public override PSHostRawUserInterface RawUI { get { return Host.screen; } }
            public override void Write(string text) { Host.Out.Write(text); }
            public override void Write(ConsoleColor fore, ConsoleColor back, string text) { Write(text); }
            public override void WriteLine(string text) { Host.Out.WriteLine(text); }
            public override void WriteErrorLine(string text) { Host.Err.WriteLine(text); }
            public override void WriteDebugLine(string text) { WriteLine("DEBUG: " + text); }
            public override void WriteVerboseLine(string text) { WriteLine("VERBOSE: " + text); }
            public override void WriteWarningLine(string text) { WriteLine("WARNING: " + text); }
            public override void WriteProgress(long source, ProgressRecord record) { }

            public override string ReadLine() { throw Unattended(); }
            public override SecureString ReadLineAsSecureString() { throw Unattended(); }
            public override Dictionary<string, PSObject> Prompt(string caption, string message, Collection<FieldDescription> fields) { throw Unattended(); }
            public override int PromptForChoice(string caption, string message, Collection<ChoiceDescription> choices, int standard) { throw Unattended(); }
            public override PSCredential PromptForCredential(string caption, string message, string user, string target) { throw Unattended(); }
            public override PSCredential PromptForCredential(string caption, string message, string user, string target,
                PSCredentialTypes types, PSCredentialUIOptions options) { throw Unattended(); }
        }
    }
}
