// Starts the server that the Go extension would start, from the same two settings.
import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient, RevealOutputChannelOn } from "vscode-languageclient/node";

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("go").get<{ gopls?: string }>("alternateTools")?.gopls;
  if (!command) {
    throw new Error("go.alternateTools names no gopls");
  }
  // The client itself answers the server's request for the "gopls" settings.
  const client = new LanguageClient("gopls", { command }, {
    documentSelector: [{ language: "go", scheme: "file" }],
    // gopls cancels requests while it applies settings, which is not worth a pop-up.
    revealOutputChannelOn: RevealOutputChannelOn.Never,
  });
  context.subscriptions.push(client);
  await client.start();
}
