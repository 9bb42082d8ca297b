--- Takes ghost text. Neovim keeps a suggestion up while you type on, and would then write it over
--- its old range, which doubles what was typed since.
local M = {}

--- By buffer: how long the cursor's line was when phog was asked for its latest answer.
local answered_length = {} ---@type table<integer, integer>

---@param buffer integer
---@param group integer
function M.watch(buffer, group)
  local asked_length = {} ---@type table<integer, integer>
  vim.api.nvim_create_autocmd("LspRequest", {
    group = group,
    buffer = buffer,
    callback = function(event)
      local request, id = event.data.request, event.data.request_id
      local client = vim.lsp.get_client_by_id(event.data.client_id)
      if request.method ~= "textDocument/inlineCompletion" or not client or client.name ~= "phog" then
        return
      end
      if request.type == "pending" then
        asked_length[id] = #vim.api.nvim_get_current_line()
      elseif request.type == "complete" then
        answered_length[buffer], asked_length[id] = asked_length[id], nil
      end
    end,
  })
end

---@param item vim.lsp.inline_completion.Item
---@return vim.lsp.inline_completion.Item? item nil where the typing has gone another way
local function up_to_date(item)
  local buffer, text = vim.api.nvim_get_current_buf(), item.insert_text
  local client, length = vim.lsp.get_client_by_id(item.client_id), answered_length[buffer]
  if not (client and client.name == "phog" and length and item.range and type(text) == "string") then
    return item
  end
  local line, cursor = vim.api.nvim_get_current_line(), vim.fn.col(".") - 1
  local row, first, _, last = item.range:to_extmark()
  local has_strayed = #line ~= length and not vim.startswith(text, line:sub(first + 1, cursor))
  if row ~= vim.fn.line(".") - 1 or cursor < first or has_strayed then
    return nil
  end
  local range = { start = { line = row, character = first }, ["end"] = { line = row, character = last + #line - length } }
  item.range = vim.range.lsp(buffer, range, "utf-8")
  return item
end

---@return boolean is_shown whether there was ghost text to take
function M.take()
  return vim.lsp.inline_completion.get({ on_accept = up_to_date })
end

return M
