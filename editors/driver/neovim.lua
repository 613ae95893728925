-- Waits for the findings, takes a quick-fix for rootwrite and saves.
--   g:sources    the diagnostics to wait for
--   g:elsewhere  if set, also wait for one in another file
--   g:hover      if set, a part of what hovering on the finding must show
--   g:fix        a part of the fix's title

local function wait_for(what, done)
  assert(vim.wait(180000, done, 50), "gave up waiting for " .. what)
end

local function finding(source)
  return vim.iter(vim.diagnostic.get(0)):find(function(d)
    return d.source == source
  end)
end

local function hover_shows(text)
  local window = vim.b.lsp_floating_preview
  local lines = window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false) or {}
  return table.concat(lines, "\n"):find(text, 1, true) ~= nil
end

local function drive()
  for _, source in ipairs(vim.g.sources) do
    wait_for("a diagnostic from " .. source, function()
      return finding(source) ~= nil
    end)
  end
  wait_for("a finding in another file", function()
    return not vim.g.elsewhere or #vim.diagnostic.get() > #vim.diagnostic.get(0)
  end)
  local write = finding("rootwrite")
  vim.api.nvim_win_set_cursor(0, { write.lnum + 1, write.col })
  if vim.g.hover then
    vim.lsp.buf.hover()
    wait_for("the hover", function()
      return hover_shows(vim.g.hover)
    end)
  end
  vim.ui.select = function(items, _, choose)
    choose(vim.iter(items):find(function(item)
      return item.action.title:find(vim.g.fix, 1, true) ~= nil
    end))
  end
  local tick = vim.b.changedtick
  vim.lsp.buf.code_action({ context = { only = { "quickfix" } } })
  wait_for("the edit", function()
    return vim.b.changedtick ~= tick
  end)
  wait_for("the finding to go", function()
    return finding("rootwrite") == nil
  end)
  vim.cmd.wall()
  -- Neovim would not wait for its servers, which go on writing to their caches.
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
  end
  wait_for("the servers to end", function()
    return #vim.api.nvim_get_proc_children(vim.fn.getpid()) == 0
  end)
end

local ok, err = pcall(drive)
if not ok then
  io.stderr:write(err, "\n", vim.inspect(vim.diagnostic.get(0)), "\n")
  -- A server that crashes says why only here.
  local log = io.open(vim.lsp.log.get_filename())
  io.stderr:write(log and log:read("*a") or "")
  vim.cmd.cquit()
end
vim.cmd.qall()
