--- `:checkhealth phog`
local menu = require("phog.menu")
local mode = require("phog.mode")

local M = {}

local function check_program()
  local command = vim.lsp.config.phog.cmd
  if type(command) ~= "table" then
    return vim.health.info("`cmd` is a function, so the program is not checked")
  end
  if vim.fn.executable(command[1]) == 0 then
    return vim.health.error(
      ("`%s` is not an executable"):format(command[1]),
      "Put phog on your PATH, or set `cmd`: see :help phog-settings"
    )
  end
  -- `info` takes the server's flags, and so loads the same models.
  local info = vim.iter(command):filter(function(word)
    return word ~= "--stdio"
  end)
  info = info:map(function(word)
    return word == "server" and "info" or word
  end)
  local result = vim.system(info:totable(), { text = true }):wait(30000)
  if result.code == 0 then
    vim.health.ok(vim.fn.exepath(command[1]) .. "\n" .. vim.trim(result.stdout))
  else
    vim.health.error("phog does not run: " .. vim.trim(result.stderr))
  end
end

local function check_clients()
  if not vim.lsp.is_enabled("phog") then
    return vim.health.warn("phog is not enabled", 'Add `vim.lsp.enable("phog")` to init.lua')
  end
  local clients = vim.lsp.get_clients({ name = "phog" })
  if #clients == 0 then
    vim.health.info("phog starts when you open a JavaScript or TypeScript file")
  end
  for _, client in ipairs(clients) do
    vim.health.ok(("Running in %s, in mode `%s`"):format(client.root_dir or "no project", mode.of(client) or "alone"))
  end
end

function M.check()
  vim.health.start("phog")
  if vim.fn.has("nvim-0.12") == 0 then
    return vim.health.error("The plugin needs Neovim 0.12")
  end
  check_program()
  check_clients()
  vim.health.info("The menu is drawn by " .. (menu.other_plugin() or "Neovim"))
end

return M
