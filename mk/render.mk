# The assembler embeds the style sheet, which the compiler's own dependency list misses.
$(BUILD)/obj/analyzer/render/backend_html.o: analyzer/render/page.css
