-- Notebooks link to each other by relative paths. README.md lies one folder above them, and the site holds only nbs/.
local function is_relative(target)
  return not (target:match("^%a+:") or target:match("^[#/]"))
end

function Link(link)
  if not is_relative(link.target) or not quarto.doc.input_file:match("index%.ipynb$") then
    return nil
  end
  local outside = link.target:match("^%.%./(.*)")
  if quarto.doc.is_format("gfm") then
    link.target = outside or "nbs/" .. link.target
    return link
  end
  return outside and link.content or nil
end
