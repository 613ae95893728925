-- Waits for the findings, takes the first quick-fix for rootwrite and saves.

local function wait_for(what, done)
  assert(vim.wait(180000, done, 50), "gave up waiting for " .. what)
end

local function finding(source)
  return vim.iter(vim.diagnostic.get(0)):find(function(d)
    return d.source == source
  end)
end

local function drive()
  wait_for("the findings", function()
    return finding("rootwrite") ~= nil and finding("rootstrict") ~= nil
  end)
  local write = finding("rootwrite")
  vim.api.nvim_win_set_cursor(0, { write.lnum + 1, write.col })
  vim.ui.select = function(items, _, choose)
    choose(items[1], 1)
  end
  local tick = vim.b.changedtick
  vim.lsp.buf.code_action({ context = { only = { "quickfix" } } })
  wait_for("the edit", function()
    return vim.b.changedtick ~= tick
  end)
  vim.cmd.write()
end

local ok, err = pcall(drive)
if not ok then
  io.stderr:write(err, "\n", vim.inspect(vim.diagnostic.get(0)), "\n")
  vim.cmd.cquit()
end
vim.cmd.quit()
